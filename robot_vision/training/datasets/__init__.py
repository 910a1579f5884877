"""Class folders, list files, Pascal VOC, COCO and YOLO, read into one form."""

from robot_vision.training.datasets.dataset import BACKGROUND, Box, Dataset, LabelledBox, Picture
from robot_vision.training.datasets.opening import open_dataset

__all__ = ["BACKGROUND", "Box", "Dataset", "LabelledBox", "Picture", "open_dataset"]
