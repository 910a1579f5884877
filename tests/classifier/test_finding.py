from pathlib import Path

from robot_vision.models.model_file import Model, Part
from robot_vision.perception.scan_photo import Detection, Detector
from robot_vision.training.datasets import LabelledBox, Picture, open_dataset
from robot_vision.training.evaluation.finding import match_boxes, measure_detector
from robot_vision.training.job import no_progress
from tests.classifier.test_datasets import LAYOUTS, YOLO, lay_out


def test_a_box_is_found_once_and_ignored_boxes_count_neither_way():
    boxes = [LabelledBox("damper", (x, 0, x + 50, 50), ignore=x == 200) for x in (0, 100, 200)]
    found = [Detection("damper", p, (x, 0, x + 45, 50)) for p, x in ((0.6, 0), (0.9, 5), (0.8, 200))]
    verdicts = match_boxes(Picture(Path("a.jpg"), boxes=tuple(boxes)), "damper", found)
    assert [(v.label, v.said, v.confidence) for v in verdicts] == [
        ("damper", "damper", 0.9),
        (None, "damper", 0.6),
        ("damper", None, 0),
    ]


def test_figures_of_a_detector_that_always_answers_the_same(tmp_path, monkeypatch):
    class Same:
        classes = ("damper",)

        def detect(self, pixels, min_confidence):
            return [Detection("damper", 0.9, (20, 10, 60, 30)), Detection("damper", 0.3, (140, 60, 180, 80))]

    monkeypatch.setattr(Detector, "of", lambda model: Same())
    dataset = open_dataset(lay_out(tmp_path, LAYOUTS["yolo"] | {"labels/a.txt": YOLO + "1 0.8 0.7 0.2 0.2"}))
    row = measure_detector(Model({"detector": Part("same", (), {})}), dataset, no_progress).figures["classes"]["damper"]
    assert (row["precision"], row["recall"], row["average_precision"]) == (1, 0.5, 1)
