"""The labelled cut-outs of a data set: whole pictures, or boxes and the background between them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from robot_vision.errors import InputError
from robot_vision.frames.images import map_ahead
from robot_vision.training.datasets import BACKGROUND, Box, Dataset, Picture
from robot_vision.training.groups import fingerprint
from robot_vision.training.job import Progress, no_progress

Result = TypeVar("Result")

BACKGROUNDS_A_PICTURE = 2
_BACKGROUND_TRIES = 40


@dataclass(frozen=True, slots=True)
class Cutout(Generic[Result]):
    picture: Picture
    fingerprint: np.ndarray  # of the whole picture
    box: Box | None
    label: str
    result: Result


def map_cutouts(
    work: Callable[[np.ndarray, np.random.Generator], Result],
    dataset: Dataset,
    seed: int = 0,
    progress: Progress = no_progress,
    backgrounds: int = BACKGROUNDS_A_PICTURE,
    boxes: bool = True,
) -> Iterator[Cutout[Result]]:
    """Run `work` on the pixels of every cut-out, on every core, with random numbers that do not depend on timing."""
    corners = np.array([box.box for picture in dataset.pictures for box in picture.boxes if not box.ignore])
    sizes = corners[:, 2:] - corners[:, :2] if len(corners) else corners

    def one_picture(index: int) -> list[Cutout[Result]]:
        picture, rng = dataset.pictures[index], np.random.default_rng([seed, index])
        pixels = dataset.read(picture)
        if pixels is None:
            return []
        places: list[tuple[Box | None, str]] = [
            (box.box, box.label) for box in picture.boxes if boxes and not box.ignore
        ]
        if picture.label:
            places = [(None, picture.label)]
        elif backgrounds and picture.complete_for != frozenset():
            places += [(box, BACKGROUND) for box in _background_boxes(picture, pixels.shape, sizes, rng)[:backgrounds]]
        mark = fingerprint(pixels)
        return [Cutout(picture, mark, box, label, work(cut(pixels, box), rng)) for box, label in places]

    count, found = len(dataset.pictures), 0
    for cutouts in progress(map_ahead(one_picture, range(count)), "Reading pictures", count):
        found += len(cutouts)
        yield from cutouts
    if not found:
        raise InputError(
            f"{dataset.path} has no readable labelled picture: {min(dataset.skipped.values(), default='')}"
        )


def cut(pixels: np.ndarray, box: Box | None) -> np.ndarray:
    if box is None:
        return pixels
    x0, y0, x1, y1 = map(round, box)
    return pixels[max(y0, 0) : y1, max(x0, 0) : x1]


def _background_boxes(
    picture: Picture, shape: tuple[int, ...], sizes: np.ndarray, rng: np.random.Generator
) -> list[Box]:
    """Shaped like the labelled boxes, so that shape alone does not tell them apart."""
    room = np.array([shape[1], shape[0]])
    taken = np.array([box.box for box in picture.boxes]).reshape(-1, 4)
    found: list[Box] = []
    for size in np.minimum(rng.choice(sizes, _BACKGROUND_TRIES), room):
        start = rng.random(2) * (room - size)
        end = start + size
        if not (np.minimum(end, taken[:, 2:]) > np.maximum(start, taken[:, :2])).all(axis=1).any():
            found.append((*start.tolist(), *end.tolist()))
    return found
