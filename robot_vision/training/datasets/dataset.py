"""Labelled pictures, in one form whatever their format on disk."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from robot_vision.errors import InputError
from robot_vision.frames.images import read_image
from robot_vision.labels import label_key

Box = tuple[float, float, float, float]  # x0, y0, x1, y1 in pixels of the upright picture
BACKGROUND = "background"


@dataclass(frozen=True, slots=True)
class LabelledBox:
    label: str
    box: Box
    ignore: bool = False  # COCO's `iscrowd`, VOC's `difficult`: neither an example nor background


@dataclass(frozen=True, slots=True)
class Picture:
    path: Path
    label: str | None = None  # of the whole picture, in class folders and list files
    boxes: tuple[LabelledBox, ...] = ()
    complete_for: frozenset[str] | None = None  # the classes that are fully boxed here; None is all
    run: str | None = None  # pictures of one run are never split between training and checking

    def is_complete_for(self, label: str) -> bool:
        return self.complete_for is None or label in self.complete_for


@dataclass(frozen=True)
class Dataset:
    path: Path
    format: str
    pictures: tuple[Picture, ...]
    skipped: dict[Path, str] = field(default_factory=dict)  # file to reason; `read` adds to it

    @property
    def has_boxes(self) -> bool:
        return any(picture.boxes for picture in self.pictures)

    @property
    def classes(self) -> tuple[str, ...]:
        whole = {picture.label for picture in self.pictures if picture.label}
        boxed = {box.label for picture in self.pictures for box in picture.boxes if not box.ignore}
        return tuple(sorted(whole | boxed))

    def read(self, picture: Picture) -> np.ndarray | None:
        """The pixels; or None for an unreadable file, which is then listed in `skipped`."""
        try:
            return read_image(picture.path)
        except InputError as error:
            self.skipped[picture.path] = str(error)
            return None

    def skipped_json(self) -> list[dict[str, str]]:
        return [{"path": str(path), "reason": reason} for path, reason in sorted(self.skipped.items())]

    def spelt_as(self, known: Iterable[str]) -> "Dataset":
        """Labels that differ only in case, spaces or hyphens become one, in its `known` spelling if it has one."""
        composed = (unicodedata.normalize("NFC", label) for label in self.classes)  # macOS saves accents apart
        spellings = {label_key(label): label for label in (*composed, BACKGROUND, *known)}

        def spell(label: str) -> str:
            return spellings.get(label_key(label), label)

        def respell(picture: Picture) -> Picture:
            return replace(
                picture,
                label=picture.label and spell(picture.label),
                boxes=tuple(replace(box, label=spell(box.label)) for box in picture.boxes),
                complete_for=picture.complete_for and frozenset(map(spell, picture.complete_for)),
            )

        return replace(self, pictures=tuple(map(respell, self.pictures)))

    def named(self, typed: Iterable[str]) -> list[str]:
        """The classes that a user means."""
        spellings = {label_key(label): label for label in (*self.classes, *[BACKGROUND] * self.has_boxes)}
        try:
            return [spellings[label_key(label)] for label in typed]
        except KeyError as error:
            raise InputError(f"{self.path} has no class {error}; it has: {', '.join(self.classes)}") from error

    def only(self, classes: Iterable[str]) -> "Dataset":
        """Pictures of other classes are left out, and boxes of other classes ignored."""
        wanted = self.named(classes)
        pictures = (
            replace(picture, boxes=tuple(b if b.label in wanted else replace(b, ignore=True) for b in picture.boxes))
            for picture in self.pictures
            if picture.label is None or picture.label in wanted
        )
        return replace(self, pictures=tuple(pictures))
