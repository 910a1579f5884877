"""The recipes that `train` offers."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from robot_vision.errors import InputError

if TYPE_CHECKING:  # `--help` reads this table, and must not wait for numpy
    from robot_vision.training.job import Recipe

DEFAULT_CLASSIFIER = "fisher-svm"
DEFAULT_DETECTOR = "detector"

# Named, not imported, so that training loads only what it uses.
RECIPES = {
    DEFAULT_CLASSIFIER: "robot_vision.training.fisher_recipe:train",
    "ihog-svm": "robot_vision.training.crops:IHOG_SVM",
    "hog-svm": "robot_vision.training.crops:HOG_SVM",
    DEFAULT_DETECTOR: "robot_vision.training.detector:train",
    "hog-detector": "robot_vision.training.detector_plain:train",
    "saliency-lssvm": "robot_vision.training.surface_recipes:train_saliency",
    "emd-svm": "robot_vision.training.surface_recipes:EMD_SVM",
    "wavelet-svm": "robot_vision.training.surface_recipes:WAVELET_SVM",
    "surface": "robot_vision.training.surface_recipes:SURFACE",
}
CAN_ADD = {DEFAULT_CLASSIFIER, DEFAULT_DETECTOR}  # those that honour `Job.add`
TAKE_GAMMA = {"ihog-svm", "hog-svm"}


def find_recipe(name: str) -> "Recipe":
    if name not in RECIPES:
        raise InputError(f"there is no recipe '{name}'; choose from: {', '.join(RECIPES)}")
    return resolve_name(RECIPES[name])
