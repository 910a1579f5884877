"""The saliency method as a detector: colour proposes regions, and an LS-SVM names each."""

import numpy as np

from robot_vision.features.colour import salient_boxes
from robot_vision.models.classifier import Classifier

RECIPE = "saliency-lssvm"


def name_regions(classifier: Classifier, pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The boxes of a picture's red regions, and for each the probabilities of the classifier's classes."""
    boxes = salient_boxes(pixels)
    if not len(boxes):
        return boxes, np.empty((0, len(classifier.classes)))
    features = np.array([classifier.describe(pixels[y0:y1, x0:x1]) for x0, y0, x1, y1 in boxes])
    return boxes, classifier.svm.probabilities(classifier.svm.scores(features))
