import cv2
import numpy as np
import pytest

from robot_vision.bench.hog_speed import our_dense, peer_dense, races
from robot_vision.features.hog import HogSpec
from robot_vision.models.model_file import load_model
from robot_vision.perception.scan import scan
from robot_vision.perception.scan_boxes import overlaps
from robot_vision.perception.scan_photo import Detector
from tests.detector.sketches import clutter


def signpost(rng, width, height, radius):
    pixels = clutter(rng, width, height)
    cv2.circle(pixels, (width // 2, height // 2), radius, (30, 30, 30), radius // 5, cv2.LINE_AA)
    return pixels


@pytest.fixture(scope="module")
def model(cli, tmp_path_factory):
    """Trained from list files as `dir /b /s` wrote them on another computer."""
    folder, rng = tmp_path_factory.mktemp("signs"), np.random.default_rng(0)
    for side in ("pos", "neg"):
        (folder / side).mkdir()
        for index in range(14):
            pixels = signpost(rng, 128, 128, 48 + index // 2) if side == "pos" else clutter(rng)
            cv2.imwrite(str(folder / side / f"{index}.png"), pixels)
        lines = "".join(f"D:\\signs\\{side}\\{index}.png\r\n" for index in range(14))
        (folder / f"{side}.txt").write_bytes(lines.encode())
    cli.records("train", folder, "--recipe", "hog-detector", "--output", folder / "model")
    return folder / "model"


def test_opencv_finds_the_same_with_the_export(cli, model, tmp_path, need):
    pixels = signpost(np.random.default_rng(5), 400, 300, 75)
    (found,) = Detector.of(load_model(model)).detect(pixels)
    assert overlaps(np.array(found.box), np.array([106, 56, 294, 244])) > 0.7
    assert cli("detect", "--model", model, "--export-opencv", tmp_path / "svm.txt").returncode == 0
    need(hasattr(cv2, "HOGDescriptor"), "OpenCV 4")
    peer = cv2.HOGDescriptor((128, 128), (16, 16), (8, 8), (8, 8), 9)
    peer.setSVMDetector(np.loadtxt(tmp_path / "svm.txt", np.float32))
    grey = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)
    ((x, y, width, height),), _ = peer.detectMultiScale(grey, winStride=(8, 8), padding=(32, 32), scale=1.05)
    assert overlaps(np.array(found.box), np.array([x, y, x + width, y + height])) > 0.93


def test_only_this_recipe_can_be_exported(cli, tmp_path):
    assert "hog-detector" in cli.refusal("detect", "--export-opencv", tmp_path / "svm.txt")
    assert not (tmp_path / "svm.txt").exists()


def test_every_window_of_the_scan_scores_as_in_opencv(need):
    need(hasattr(cv2, "HOGDescriptor"), "OpenCV 4")
    rng = np.random.default_rng(1)
    grey, vector = clutter(rng, 203, 171)[..., 0].copy(), rng.normal(0, 0.1, 3781).astype(np.float32)
    peer = cv2.HOGDescriptor()
    peer.setSVMDetector(vector)
    corners, expected = peer.detect(grey, hitThreshold=-99, winStride=(8, 8), padding=(0, 0))
    boxes, scores = scan(grey, HogSpec(), vector, scale_step=2, threshold=-99)
    assert boxes[:, :2].tolist() == corners.tolist()
    np.testing.assert_allclose(scores, expected.ravel(), atol=0.01)


def test_the_race_compares_like_with_like_and_runs_without_a_peer(monkeypatch):
    pixels = clutter(np.random.default_rng(2), 131, 150)
    if peer := peer_dense():
        np.testing.assert_allclose(our_dense(pixels), peer(pixels).ravel(), atol=0.003)
    monkeypatch.delattr(cv2, "HOGDescriptor", raising=False)
    assert [(race.job, race.ratio) for race in races(pixels, 1)] == [("dense HOG", None), ("pyramid scan", None)]
