"""The labelled photos as the detector sees them. Each pass reads them again, to keep memory small."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from robot_vision.features.hog_pyramid import Pyramid, working_size
from robot_vision.frames.images import map_ahead, read_image
from robot_vision.perception.scan_boxes import best_overlap
from robot_vision.training.datasets import Picture
from robot_vision.training.groups import fingerprint, group_pictures
from robot_vision.training.job import Job

Result = TypeVar("Result")
_SMALLEST_BOX_PX = 4


@dataclass(frozen=True)
class Photo:
    """One photo, for one class. Boxes are in pixels of the working size."""

    picture: Picture
    number: int
    group: int
    width: int
    height: int
    boxes: np.ndarray
    ignored: np.ndarray
    complete: bool  # what is outside the boxes is background

    def is_background(self, boxes: np.ndarray, overlap: float) -> np.ndarray:
        outside = (best_overlap(boxes, self.boxes) < overlap) & (best_overlap(boxes, self.ignored, of_first=True) < 0.3)
        return outside & (best_overlap(boxes, self.ignored) < overlap) & self.complete


class Album:
    def __init__(self, job: Job) -> None:
        self.job = job
        pictures = job.dataset.pictures
        seen = job.progress(map_ahead(self._survey, pictures), "Reading the photos", len(pictures))
        self._readable: list[tuple] = [
            (picture, *facts) for picture, facts in zip(pictures, seen, strict=True) if facts
        ]
        self.fingerprints = np.array([entry[3] for entry in self._readable])
        self.pictures = [entry[0] for entry in self._readable]
        self.groups = group_pictures(self.pictures, self.fingerprints) if self.pictures else np.empty(0)

    def _survey(self, picture: Picture) -> tuple[tuple[int, int], np.ndarray, np.ndarray] | None:
        if (pixels := self.job.dataset.read(picture)) is None:
            return None
        small = working_size(pixels)
        return small.shape[1::-1], np.tile(np.divide(small.shape[1::-1], pixels.shape[1::-1]), 2), fingerprint(small)

    def photos(self, label: str) -> list[Photo]:
        """Those that teach something about this class."""
        photos = []
        for number, (picture, (width, height), shrink, _) in enumerate(self._readable):
            mine = [box for box in picture.boxes if box.label == label]
            boxes = np.reshape([box.box for box in mine], (-1, 4)) * shrink
            used = np.array([not box.ignore for box in mine], bool)
            used &= (boxes[:, 2:] - boxes[:, :2]).min(axis=1) >= _SMALLEST_BOX_PX
            complete = picture.is_complete_for(label)
            if complete or used.any():
                group = int(self.groups[number])
                photos.append(Photo(picture, number, group, width, height, boxes[used], boxes[~used], complete))
        return photos

    def each(
        self, photos: Sequence[Photo], work: Callable[[Photo, Pyramid, np.random.Generator], Result], doing: str
    ) -> list[Result]:
        """One pass over the photos, on all cores. Each has its own random numbers, so threads change nothing."""

        def one(photo: Photo) -> Result:
            rng = np.random.default_rng([self.job.seed, photo.number, *doing.encode()])
            return work(photo, Pyramid(working_size(read_image(photo.picture.path))), rng)

        return list(self.job.progress(map_ahead(one, photos), doing, len(photos)))


def stacked(rows: Iterable[tuple[np.ndarray, ...]]) -> list[np.ndarray]:
    """Join the photos' results, column by column."""
    return [np.concatenate(column) for column in zip(*rows, strict=True)]


def some(rows: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    return rows if len(rows) <= count else rows[rng.choice(len(rows), count, replace=False)]
