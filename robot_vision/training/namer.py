"""Training the robot's-view part of the bundled model."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from robot_vision.models.model_file import Part
from robot_vision.models.namer import NOTHING, UNKNOWN, Machine, Namer
from robot_vision.training.namer_photos import backdrop_photos, rig_views, wireless_views
from robot_vision.training.namer_samples import CLASSES, WINDOWS, samples_of
from robot_vision.training.namer_teaching import kept_arrays
from robot_vision.training.namer_views import VIEWS_A_SCENE, simulated_views
from robot_vision.training.reduced_svm import Samples, Size, calibrated, fit_reduced_svm

SIZES = {
    "walk": Size(96, 1024, 22, (0.6, 0.2, 0.9), dropout=0.08),
    "name": Size(112, 1280, 26, (1.2, 0.15, 0.15, 0.15, 0.15)),
    "string": Size(56, 512, 22, (0.1,) * 4),
    "closeup": Size(56, 512, 18, (0.5,) * 4),
}
# What a place is called when it is like nothing in training: never bare wire.
_FALLBACKS = {"walk": "hidden", "name": UNKNOWN, "string": NOTHING, "closeup": NOTHING}
_BATCHES, _SCENES_A_BATCH = 96, 250
_KEPT_SAMPLES = 700
_RIG_COPIES, _WIRELESS_VIEWS = 20, 1000


def fit_machine(key: str, samples: Samples, held_out: Samples) -> Machine:
    classes = CLASSES[key]
    svm = fit_reduced_svm(samples, len(classes), SIZES[key], classes.index(_FALLBACKS[key]))
    return Machine(WINDOWS[key], classes, calibrated(svm, held_out, len(classes)))


def namer_part(machines: dict[str, Machine], named: Samples, provenance: Mapping[str, object]) -> Part:
    """Some of the naming samples go in too, for users' own fittings to be taught against."""
    rows = np.linspace(0, len(named.labels) - 1, _KEPT_SAMPLES).astype(int)
    return Namer(**machines).to_part(provenance, kept_arrays(named.features[rows], named.labels[rows]))


def _batch_samples(data: Path, batch: int, left_out_mm: tuple[tuple[int, int], ...]) -> Mapping[str, Samples]:
    if batch == _BATCHES:
        return samples_of(rig_views(data, _RIG_COPIES, left_out_mm), batch)
    if batch > _BATCHES:
        return samples_of(wireless_views(backdrop_photos(data), _WIRELESS_VIEWS), batch)
    numbers = range(batch * _SCENES_A_BATCH, (batch + 1) * _SCENES_A_BATCH)
    return samples_of(simulated_views(numbers, backdrop_photos(data)), batch)


def train_bundled(data: Path, left_out_mm: tuple[tuple[int, int], ...] = ()) -> Part:
    """`left_out_mm` keeps blocks of range of the real sequences out, so that they can be used for testing."""
    with Parallel(n_jobs=-1) as parallel:
        held_out, *batches = parallel(delayed(_batch_samples)(data, n, left_out_mm) for n in range(_BATCHES + 2))
        joined = (Samples.joined([batch[key] for batch in batches if key in batch]) for key in SIZES)
        machines = parallel(
            delayed(fit_machine)(key, own, held_out[key]) for key, own in zip(SIZES, joined, strict=True)
        )
    provenance = {
        "simulated_views": (_BATCHES - 1) * _SCENES_A_BATCH * VIEWS_A_SCENE,
        "real_pictures": "robot_view (the three sequences, model-labelled) and backgrounds; terms unstated",
    }
    return namer_part(dict(zip(SIZES, machines, strict=True)), batches[0]["name"], provenance)
