"""The default classifier: Fisher vectors of HOG patches, and an RBF SVM that remembers its examples."""

import warnings
from dataclasses import replace
from functools import partial

import cv2
import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from robot_vision.errors import InputError
from robot_vision.features.patches import patches_of
from robot_vision.models.classifier import LEARNED_PREFIX, MEMORY, PART, SUPPORT_ROWS, describer, learned_arrays
from robot_vision.models.model_file import Part
from robot_vision.training.crops import Examples, part_and_fit
from robot_vision.training.cutouts import map_cutouts
from robot_vision.training.datasets import Dataset
from robot_vision.training.groups import FINGERPRINTS
from robot_vision.training.job import Job
from robot_vision.training.noise import with_noise
from robot_vision.training.sampling import sample_rows
from robot_vision.training.svm_fit import fit_svm

AXES = 40
GAUSSIANS = 48
_MIXTURE_PICTURES = 500
_MIXTURE_PATCHES = 30_000
_COPIED_CUTOUTS = 3000  # a larger data set brings its own variety
_SCENERY_A_PICTURE = 5
_EASY_ROWS = 400
_fit = partial(fit_svm, kernels=("rbf",), gammas=(0.4,), cs=(3.0, 12.0), mixing=True, search_rows=6000)


def train(job: Job, scenery: Dataset | None = None) -> dict[str, Part]:
    """More background is cut from between the boxes of `scenery`: it is the most varied class by far."""
    mixture, known = job.base.build(PART, _recall) if job.add else (_fit_mixture(job), None)
    exact = describer("fisher", mixture)
    copied_share = _COPIED_CUTOUTS / sum(1 + len(picture.boxes) for picture in job.dataset.pictures)

    def describe(pixels: np.ndarray) -> np.ndarray:
        return np.rint(exact(pixels)).astype(np.int8)  # only what is stored is rounded, not the picture to be named

    def describe_with_copies(pixels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        views = [pixels, *_copies(pixels, rng)] if rng.random() < copied_share else [pixels]
        return np.array([describe(view) for view in views])

    cutouts = list(map_cutouts(describe_with_copies, job.dataset, job.seed, job.progress))
    own_rows = sum(len(cutout.result) for cutout in cutouts)
    if scenery:
        cutouts += map_cutouts(
            lambda pixels, _: describe(pixels), scenery, job.seed, job.progress, _SCENERY_A_PICTURE, boxes=False
        )
    examples = Examples.of(cutouts)
    examples.is_extra[own_rows:] = True
    examples = known.joined(examples) if known else examples
    part, fit = part_and_fit(job, examples, _fit, "fisher", {})

    # The support vectors hold the boundary; some easy examples keep a later calibration fair.
    easy = np.random.default_rng(job.seed).permutation(np.setdiff1d(fit.held_out_rows, fit.support_rows))
    kept = np.union1d(fit.support_rows, easy[:_EASY_ROWS])
    arrays = {
        **part.arrays,
        **{LEARNED_PREFIX + name: array for name, array in mixture.items()},
        MEMORY: examples.features[kept],
        "memory_labels": np.searchsorted(part.classes, examples.labels[kept]).astype(np.int32),
        "memory_sources": examples.sources[kept].astype(np.int32),
        "memory_fingerprints": examples.fingerprints[kept],
        "memory_extras": examples.is_extra[kept],
    }
    if arrays.pop("support", None) is not None:
        arrays[SUPPORT_ROWS] = np.searchsorted(kept, fit.support_rows).astype(np.int32)
    if job.add:
        arrays[FINGERPRINTS] = np.unique(
            np.vstack([arrays[FINGERPRINTS], job.base.parts[PART].arrays[FINGERPRINTS]]), axis=0
        )
    return {PART: replace(part, arrays=arrays)}


def _recall(part: Part) -> tuple[dict[str, np.ndarray], Examples]:
    if MEMORY not in part.arrays:
        raise InputError(f"--add needs a classifier that remembers its examples, and one of {part.recipe} does not")
    labels, sources, fingerprints, extras = (
        part.arrays[f"memory_{name}"] for name in ("labels", "sources", "fingerprints", "extras")
    )
    return learned_arrays(part), Examples(
        part.arrays[MEMORY], np.array(part.classes)[labels], sources, fingerprints, extras
    )


def _fit_mixture(job: Job) -> dict[str, np.ndarray]:
    rng = np.random.default_rng(job.seed)
    pictures = job.dataset.pictures
    # Taken in turn from pictures with boxes and without, so that the sample has boxes if the data set has.
    rows = sample_rows(np.array([bool(picture.boxes) for picture in pictures]), _MIXTURE_PICTURES, rng)
    sample = replace(job.dataset, pictures=tuple(pictures[row] for row in rows))
    each = 1 + _MIXTURE_PATCHES // sum(max(1, len(picture.boxes)) for picture in sample.pictures)

    def some_patches(pixels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        patches = patches_of(pixels)
        return patches[rng.permutation(len(patches))[:each]]

    patches = np.vstack([cutout.result for cutout in map_cutouts(some_patches, sample, job.seed, job.progress)])
    axes = np.linalg.eigh(np.cov(patches.T))[1][:, : -AXES - 1 : -1]
    mixture = GaussianMixture(
        GAUSSIANS,
        covariance_type="diag",
        reg_covar=1e-4,
        max_iter=12,
        init_params="random_from_data",
        random_state=job.seed,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # further rounds gain no accuracy
        mixture.fit(patches @ axes)
    arrays = {
        "axes": axes,
        "weights": mixture.weights_ + 1e-5,
        "means": mixture.means_,
        "variances": mixture.covariances_,
    }
    return {name: np.ascontiguousarray(array, np.float32) for name, array in arrays.items()}


def _copies(pixels: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """One noisy and perhaps tilted, and sometimes one as small as a far fitting."""
    near = _shrunk(pixels, 512)  # noise on a huge cut-out would be slow to make, and then lost
    height, width = near.shape[:2]
    if rng.random() < 0.5:
        # A long cut-out tilts less, to keep its ends.
        degrees = rng.choice((-1, 1)) * rng.uniform(12, 30) * min(height, width) / max(height, width)
        turn = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, rng.uniform(0.9, 1.2))
        near = cv2.warpAffine(near, turn, (width, height), borderMode=cv2.BORDER_REFLECT)
    far = [_shrunk(pixels, rng.uniform(22, 56))] if rng.random() < 0.4 else []
    return [with_noise(near, rng), *far]


def _shrunk(pixels: np.ndarray, side_px: float) -> np.ndarray:
    """To at most the area of a square with this side."""
    height, width = pixels.shape[:2]
    scale = min(1, side_px / (height * width) ** 0.5)
    size = (max(1, round(width * scale)), max(1, round(height * scale)))
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
