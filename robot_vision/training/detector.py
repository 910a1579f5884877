"""The default detector recipe: a finder for each class of a data set with boxes."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from robot_vision.errors import InputError
from robot_vision.models.detector import (
    PART,
    RECIPE,
    Finder,
    RunFinder,
    WholeFinder,
    finders_from_part,
    finders_to_part,
)
from robot_vision.models.model_file import Part
from robot_vision.perception.scan_boxes import sizes
from robot_vision.perception.scan_photo import long_things, sure_ends
from robot_vision.perception.scan_strips import Runs
from robot_vision.training.datasets import open_dataset
from robot_vision.training.detector_fit import TooFewExamples
from robot_vision.training.detector_photos import Album, Photo
from robot_vision.training.detector_runs import teach_runs
from robot_vision.training.detector_wholes import teach_wholes
from robot_vision.training.groups import FINGERPRINTS
from robot_vision.training.job import Job

MIN_BOXES = 5
MAX_PHOTOS = 1000  # for each class; this bounds time and memory
_SLIM, _LONG_PX = 4, 80  # a long class has many boxes this slim, and half of them this long


def train(job: Job) -> dict[str, Part]:
    if not job.dataset.has_boxes:
        raise InputError(f"{job.dataset.path} has no boxes, and the recipe '{RECIPE}' learns from boxes")
    finders, album, rng = _known_finders(job), Album(job), np.random.default_rng(job.seed)
    warnings: list[str] = []
    lessons = {label: _at_most(album.photos(label), label, warnings, rng) for label in job.dataset.classes}
    long = {label: _is_long(photos, finders.get(label)) for label, photos in lessons.items()}
    found: dict[str, dict[int, Runs]] = {}
    taught = {}
    for label in sorted(lessons, key=lambda label: not long[label]):  # compact things use the ends of long ones
        photos, prior = lessons[label], finders.get(label)
        count = sum(len(photo.boxes) for photo in photos)
        try:
            if count < MIN_BOXES:
                raise TooFewExamples(f"it has {count} usable boxes, and needs {MIN_BOXES}")
            if long[label] and not isinstance(prior, WholeFinder):
                finders[label], found[label] = teach_runs(album, photos, label, prior, rng)
            elif not isinstance(prior, RunFinder):
                finders[label] = teach_wholes(album, photos, label, _ends(album, photos, finders, found), prior, rng)
            taught[label] = count
        except TooFewExamples as error:
            warnings.append(f"the detector did not learn {label}: {error}")
    if not taught:
        raise InputError(f"{job.dataset.path}: {'; '.join(warnings) or 'every box is marked as one to ignore'}")
    part = finders_to_part(finders, {"boxes": taught, "seed": job.seed, "warnings": warnings})
    seen = album.fingerprints
    if job.add and PART in job.base.parts:
        seen = np.vstack([seen, job.base.parts[PART].arrays.get(FINGERPRINTS, seen)])
    return {PART: replace(part, arrays={**part.arrays, FINGERPRINTS: np.unique(seen, axis=0)})}


def train_bundled(data: Path) -> Part:
    return train(Job(open_dataset(data / "photos" / "train"), RECIPE))[PART]


def _known_finders(job: Job) -> dict[str, Finder]:
    if not job.add or PART not in job.base.parts:
        return {}
    if (recipe := job.base.parts[PART].recipe) != RECIPE:
        raise InputError(f"--add cannot extend the '{recipe}' detector of {job.base.source}")
    return job.base.build(PART, finders_from_part)


def _at_most(photos: list[Photo], label: str, warnings: list[str], rng: np.random.Generator) -> list[Photo]:
    """Photos that show the class come first, but a fifth of the room is kept for those that do not."""
    if len(photos) <= MAX_PHOTOS:
        return photos
    warnings.append(f"the detector learned {label} from {MAX_PHOTOS} of the {len(photos)} photos")
    shuffled = [photos[index] for index in rng.permutation(len(photos))]
    empty = [photo for photo in shuffled if not len(photo.boxes)]
    showing = [photo for photo in shuffled if len(photo.boxes)][: MAX_PHOTOS - min(len(empty), MAX_PHOTOS // 5)]
    return (showing + empty)[:MAX_PHOTOS]


def _is_long(photos: list[Photo], known: Finder | None) -> bool:
    if known:
        return isinstance(known, RunFinder)
    sides = np.sort(sizes(np.vstack([np.empty((0, 4)), *(photo.boxes for photo in photos)])))
    if not len(sides):
        return False
    # A long thing that lies aslant has a squat box, so only the slimmest boxes tell.
    return bool(np.quantile(sides[:, 1] / sides[:, 0], 0.85) >= _SLIM and np.median(sides[:, 1]) >= _LONG_PX)


def _ends(
    album: Album, photos: list[Photo], finders: dict[str, Finder], found: dict[str, dict[int, Runs]]
) -> dict[int, np.ndarray]:
    """The ends of the long things in each photo. `found` saves scanning a photo twice."""
    long = {label: finder for label, finder in finders.items() if isinstance(finder, RunFinder)}
    unseen = [photo for photo in photos if any(photo.number not in found.setdefault(label, {}) for label in long)]
    scanned = album.each(unseen, lambda _, pyramid, __: long_things(pyramid, long), "Finding long things")
    for photo, things in zip(unseen, scanned, strict=True):
        for label in long:
            found.setdefault(label, {})[photo.number] = things[label]
    return {photo.number: sure_ends(long, {label: found[label][photo.number] for label in long}) for photo in photos}
