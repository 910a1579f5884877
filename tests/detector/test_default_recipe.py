import json
from dataclasses import replace

import cv2
import numpy as np
import pytest

from robot_vision.errors import InputError
from robot_vision.models.model_file import Model, load_model
from robot_vision.perception.scan_boxes import overlaps
from robot_vision.perception.scan_photo import Detector
from robot_vision.training.datasets import open_dataset
from robot_vision.training.detector import train
from robot_vision.training.job import Job
from tests.detector.sketches import clutter, photo, write_coco


@pytest.fixture(scope="module")
def model(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("detector")
    photos = write_coco(folder / "photos", range(8))
    (summary,) = cli.records("train", photos, "--recipe", "detector", "--output", folder / "model")
    assert summary["parts"]["detector"]["boxes"] == {"chain": 8, "ring": 8}
    return folder / "model"


@pytest.fixture(scope="module")
def detector(model):
    return Detector.of(load_model(model))


def assert_finds(detector, pixels, boxes):
    found = detector.detect(pixels, min_confidence=0.5)
    assert sorted(detection.label for detection in found) == sorted(boxes)
    for detection in found:
        assert overlaps(np.array(detection.box), boxes[detection.label]) > 0.6


@pytest.mark.parametrize("degrees", [0, 33, 52, 90, 128])
def test_new_classes_are_found_at_angles_that_training_never_showed(detector, degrees):
    assert_finds(detector, *photo(100 + degrees, degrees=degrees))


def test_boxes_are_in_the_pixels_of_a_photo_that_had_to_be_shrunk(detector):
    pixels, boxes = photo(50)
    large = cv2.resize(pixels, None, fx=9, fy=9)
    found = detector.detect(large, min_confidence=0.5, working_px=500)
    assert {one.label for one in found if overlaps(np.array(one.box), 9 * boxes[one.label]) > 0.6} == set(boxes)


@pytest.mark.parametrize("shape", [(1, 1, 3), (3, 2000, 3), (700, 21, 3), (30, 30), (120, 160, 3)])
def test_blank_pictures_of_any_shape_hold_nothing(detector, shape):
    assert detector.detect(np.full(shape, 160, np.uint8), min_confidence=0.5) == []


def test_clutter_holds_nothing(detector):
    assert_finds(detector, clutter(np.random.default_rng(77)), {})


def test_adding_a_class_keeps_the_old_ones(model, tmp_path):
    dataset = open_dataset(write_coco(tmp_path / "more", range(20, 26), ("cross",)))
    detector = Detector.of(Model(train(Job(dataset, "detector", load_model(model), add=True))))
    assert detector.classes == ("chain", "ring", "cross")
    assert_finds(detector, *photo(60, ("chain", "cross")))
    found = detector.detect(photo(61)[0], min_confidence=0.5)
    assert {"chain", "ring"} <= {detection.label for detection in found}


def test_adding_another_look_to_a_class_keeps_the_first(model, detector, tmp_path):
    folder = write_coco(tmp_path / "more", range(20, 26), ("cross",))
    index = folder / "annotations.json"
    index.write_text(index.read_text().replace("cross", "ring"))
    taught = Detector.of(Model(train(Job(open_dataset(folder), "detector", load_model(model), add=True))))
    pixels, boxes = photo(62, ("cross",))
    assert_finds(detector, pixels, {})
    assert_finds(taught, pixels, {"ring": boxes["cross"]})
    assert_finds(taught, *photo(63))


def test_any_array_of_the_wrong_size_is_refused_on_loading(model):
    part = load_model(model).parts["detector"]
    for name in ("0.gate.weights", "0.ends.support", "0.checker.projection", "1.facing", "1.shaper.weights"):
        damaged = replace(part, arrays={**part.arrays, name: part.arrays[name][:-1]})
        with pytest.raises(InputError, match="damaged"):
            Detector.of(Model({"detector": damaged}))


def test_too_few_boxes_are_refused(tmp_path):
    with pytest.raises(InputError, match="ring: it has 2 usable boxes, and needs 5"):
        train(Job(open_dataset(write_coco(tmp_path / "few", range(2))), "detector"))


def test_the_command_draws_every_photo_and_names_the_unreadable_one(cli, model, tmp_path):
    for name in ("a/same.png", "b/same.png"):
        (tmp_path / name).parent.mkdir()
        cv2.imwrite(str(tmp_path / name), photo(70)[0])
    (tmp_path / "a/broken.jpg").write_text("no picture")
    done = cli("detect", tmp_path, "--model", model, "--output", tmp_path / "drawn", "--json")
    assert done.returncode == 2
    assert "broken.jpg" in done.stderr
    first, second = map(json.loads, done.stdout.splitlines())
    assert {found["label"] for found in first["detections"]} == {"chain", "ring"}
    assert first["detections"] == second["detections"]
    assert first["drawing"] != second["drawing"]
    changed = cv2.absdiff(cv2.imread(second["drawing"]), photo(70)[0]).max(axis=2) > 50
    assert 0.01 < changed.mean() < 0.3


def test_the_bundled_detector_on_real_photos(data):
    dataset, detector = open_dataset(data / "photos" / "val"), Detector.of(load_model())
    overlap = []
    for picture in dataset.pictures[::25]:
        found = [one.box for one in detector.detect(dataset.read(picture), 0.5) if one.label == "insulator"]
        strings = [box.box for box in picture.boxes if box.label == "insulator" and not box.ignore]
        overlap += list(overlaps(np.array(strings), np.array(found)).max(axis=1, initial=0))
    assert np.mean(np.array(overlap) > 0.5) >= 0.6
