"""The colour and texture recipes."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from robot_vision.features import cooccurrence
from robot_vision.features.colour import salient_boxes
from robot_vision.frames.images import map_ahead
from robot_vision.models import classifier, detector
from robot_vision.models.model_file import Part
from robot_vision.perception.scan_boxes import best_overlap, overlaps
from robot_vision.training.crops import CropRecipe, Examples, fit_part
from robot_vision.training.cutouts import Cutout, cut
from robot_vision.training.datasets import BACKGROUND, Box, Picture
from robot_vision.training.groups import fingerprint
from robot_vision.training.job import Job
from robot_vision.training.lssvm import solve_ls_svm
from robot_vision.training.svm_fit import fit_svm

_BACKGROUNDS_A_PICTURE = 40
_fit_rbf = partial(fit_svm, kernels=("rbf",), standardise=True)
_fit_energies = partial(_fit_rbf, cs=(30.0,), gammas=(0.5, 2.0))

EMD_SVM = CropRecipe("emd", fit=_fit_energies)
WAVELET_SVM = CropRecipe("wavelet", fit=_fit_energies)
SURFACE = CropRecipe("surface", fit=partial(fit_svm, kernels=("rbf",), cs=(30.0,), gammas=(0.3,)))
SALIENCY_CROPS = CropRecipe("cooccurrence", fit=partial(_fit_rbf, gammas=(0.25, 1.0), solve=solve_ls_svm))


def train_saliency(job: Job) -> dict[str, Part]:
    """With boxes, the same machines also become the detector, and learn which red regions are nothing."""
    if not job.dataset.has_boxes:
        return SALIENCY_CROPS(job)
    part = fit_part(job, Examples.of(region_cutouts(job)), SALIENCY_CROPS.fit, SALIENCY_CROPS.features, {})
    return {classifier.PART: part, detector.PART: part}


def region_cutouts(job: Job) -> Iterator[Cutout[np.ndarray]]:
    """The labelled boxes, the salient regions that match them, and some that match none."""
    pictures = job.dataset.pictures

    def one_picture(index: int) -> list[Cutout[np.ndarray]]:
        picture = pictures[index]
        if (pixels := job.dataset.read(picture)) is None:
            return []
        places = _labelled_regions(picture, salient_boxes(pixels), np.random.default_rng([job.seed, index]))
        mark = fingerprint(pixels)
        return [
            Cutout(picture, mark, box, label, cooccurrence.describe_crop(cut(pixels, box))) for box, label in places
        ]

    for cutouts in job.progress(map_ahead(one_picture, range(len(pictures))), "Reading pictures", len(pictures)):
        yield from cutouts


def _labelled_regions(picture: Picture, regions: np.ndarray, rng: np.random.Generator) -> list[tuple[Box, str]]:
    boxes = np.array([box.box for box in picture.boxes])
    places = [(box.box, box.label) for box in picture.boxes if not box.ignore]
    # A region is framed otherwise than a drawn box, and regions are all that the detector will be shown.
    for region, match in zip(*np.nonzero(overlaps(regions, boxes) >= 0.5), strict=True):
        if not picture.boxes[match].ignore:
            places.append((tuple(regions[region].tolist()), picture.boxes[match].label))
    if picture.complete_for == frozenset():
        return places
    strays = rng.permutation(regions[best_overlap(regions, boxes, of_first=True) < 0.3])
    return places + [(tuple(box), BACKGROUND) for box in strays[:_BACKGROUNDS_A_PICTURE].tolist()]
