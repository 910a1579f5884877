"""Adding a user's own fittings to the namer, from labelled tracks.

The bundled machines stay as they are, so what they know is kept. A further SVM learns the user's fittings against a
stored sample of everything else, and against the bare wire in the user's own frames.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from calibration.lens import Lens
from robot_vision.errors import InputError
from robot_vision.features.window_hog import describe_places
from robot_vision.features.windows import Planes
from robot_vision.models.model_file import Model, Part
from robot_vision.models.namer import NOTHING, Machine, Namer
from robot_vision.perception import places
from robot_vision.perception.conductor import find_wires
from robot_vision.perception.optics import optics_for
from robot_vision.perception.our_wire import our_wire
from robot_vision.perception.places import Box
from robot_vision.settings.schema import Settings
from robot_vision.training.namer_samples import naming_places, vary
from robot_vision.training.reduced_svm import Samples, Size, fit_reduced_svm

_NAMED_WITHIN_MM = 2300
_COPIES = 8
_KEPT_A_LABEL = 600
_SIZE = Size(inputs=24, support=96, epochs=60, dropout=0.4)
_MARGIN_GAIN = 2.5  # one track has no independent frames to calibrate on; this is typical of the bundled machines


@dataclass(frozen=True)
class Example:
    pixels: np.ndarray
    label: str
    box: Box
    range_mm: float


def kept_arrays(features: np.ndarray, labels: np.ndarray) -> dict[str, np.ndarray]:
    """What a part stores for later teaching. Labels count along NOTHING and then the part's classes."""
    return {"kept.features": features & 0xF8 | 4, "kept.labels": labels.astype(np.int16)}  # coarser bytes pack better


def _samples(
    namer: Namer, examples: Iterable[Example], settings: Settings, lens: Lens | None
) -> Iterator[tuple[str, np.ndarray]]:
    rng = np.random.default_rng(0)
    for example in examples:
        if example.label == NOTHING:
            raise InputError(f"a track cannot be taught as '{NOTHING}': no label may make the wire clear")
        optics = optics_for(example.pixels.shape[1], example.pixels.shape[0], lens, settings.conductor)
        pixels = optics.working(example.pixels)
        if example.range_mm >= _NAMED_WITHIN_MM:
            continue
        planes = Planes.of(pixels)
        if not (found := our_wire(planes, find_wires(planes, optics.mount), optics, namer.walk, None, None)):
            continue
        walk = found[1]
        misses = {
            at: abs(math.log(optics.range_mm(walk.wedge, at) / max(example.range_mm, 1))) for at, _ in walk.suspects()
        }
        if not misses or min(misses.values()) > 0.5:
            continue
        reach_px = min(misses, key=misses.__getitem__)
        bare_px = [at for at, bare in zip(walk.reaches_px, walk.bare, strict=True) if bare > 0.9]
        for _ in range(_COPIES):
            planes = Planes.of(vary(rng, pixels if pixels.ndim == 3 else np.dstack([pixels] * 3)))
            where = naming_places(rng, walk.wedge, reach_px, 2)
            yield example.label, describe_places(planes, where, namer.name.windows)
            if bare_px:
                yield (
                    NOTHING,
                    describe_places(planes, places.on_wire(walk.wedge, rng.choice(bare_px, 1)), namer.name.windows),
                )


def teach(base: Part, examples: Iterable[Example], settings: Settings, lens: Lens | None) -> Part:
    """`base` with these examples added to those that it was taught before."""
    namer = Model({"namer": base}).build("namer", Namer.from_part)
    fresh = list(_samples(namer, examples, settings, lens))
    if not fresh:
        raise InputError(f"no labelled frame shows the wire with the fitting on it, within {_NAMED_WITHIN_MM} mm")
    labels = [label for label, rows in fresh for _ in rows]
    features = Samples.of(np.vstack([rows for _, rows in fresh]), np.empty(0), np.empty(0)).features
    classes = tuple(dict.fromkeys([NOTHING, *(namer.taught.classes if namer.taught else ()), *labels]))
    all_labels = np.array([*np.array([NOTHING, *base.classes])[base.arrays["kept.labels"]], *labels])
    features, rng = np.vstack([base.arrays["kept.features"], features]), np.random.default_rng(0)
    rows = np.concatenate(
        [rng.permutation(np.flatnonzero(all_labels == x))[:_KEPT_A_LABEL] for x in np.unique(all_labels)]
    )
    features, all_labels = features[rows], all_labels[rows]
    targets = np.array([classes.index(label) if label in classes else 0 for label in all_labels])
    svm = fit_reduced_svm(Samples(features, targets, np.empty((len(rows), 0), np.float32)), len(classes), _SIZE, 0)
    svm = replace(svm, calibration=np.eye(len(classes) + 1, len(classes)) * _MARGIN_GAIN)
    namer = replace(namer, taught=Machine(namer.name.windows, classes, svm))
    order = [NOTHING, *namer.labels]
    kept = kept_arrays(features, np.array([order.index(label) for label in all_labels]))
    return namer.to_part({**base.provenance, "taught": classes[1:]}, kept)
