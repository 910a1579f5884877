import cv2
import numpy as np
import pytest

from robot_vision.errors import InputError
from robot_vision.models.classifier import Classifier, describer
from robot_vision.models.model_file import load_model
from robot_vision.models.surface import judge
from robot_vision.training.train import train

STAIN = (20, 50, 60, 85)
BOX = (100, 100, 196, 196)


def metal(seed, rusty):
    rng = np.random.default_rng(seed)
    smooth = cv2.resize(rng.normal(rng.uniform(110, 170), 10, (8, 8, 1)), (96, 96))
    pixels = smooth[..., None] + rng.normal(0, 1.5, (96, 96, 3))
    if rusty:
        x0, y0, x1, y1 = STAIN
        pixels[y0:y1, x0:x1] = np.multiply((50, 85, 150), rng.normal(1, 0.2, (y1 - y0, x1 - x0, 1)))
    return pixels.clip(0, 255).astype(np.uint8)


def in_frame(crop):
    return cv2.copyMakeBorder(crop, 100, 100, 100, 100, cv2.BORDER_CONSTANT, value=(220, 190, 160))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("metal")
    for seed in range(24):
        (place := folder / ("Clean", "Rusty")[seed % 2]).mkdir(exist_ok=True)
        cv2.imwrite(str(place / f"{seed}.png"), metal(seed, seed % 2))
    return folder


@pytest.fixture(scope="module")
def model(folder, tmp_path_factory):
    train(folder, path := tmp_path_factory.mktemp("model") / "surface.rvm", recipe="surface")
    return load_model(path)


@pytest.mark.parametrize("recipe", ["saliency-lssvm", "emd-svm", "wavelet-svm", "surface"])
def test_each_recipe_learns_and_its_file_classifies(folder, tmp_path, recipe):
    train(folder, tmp_path / "model", recipe=recipe)
    classifier = Classifier.of(load_model(tmp_path / "model"))
    assert [classifier.classify(metal(100 + at, at % 2)).label for at in range(6)] == ["Clean", "Rusty"] * 3


@pytest.mark.parametrize("features", ["cooccurrence", "emd", "wavelet", "surface"])
def test_features_have_one_length_for_any_picture(features):
    rng = np.random.default_rng(0)
    pictures = [rng.integers(0, 256, shape, np.uint8) for shape in ((1, 1, 3), (2, 900, 3), (700, 500), (33, 17, 3))]
    flat = [np.full((40, 40, 3), level, np.uint8) for level in (0, 255)]
    assert np.isfinite([describer(features, {})(picture) for picture in pictures + flat]).all()


def test_rust_is_marked_where_it_is(model):
    assert judge(model, in_frame(metal(50, False)), BOX).verdict == "clean"
    condition = judge(model, in_frame(metal(51, True)), BOX)
    assert condition.verdict == "rust suspected"
    np.testing.assert_allclose(condition.areas, [np.add(STAIN, 100)], atol=2)
    assert condition.rust_share == pytest.approx(40 * 35 / 96**2, abs=0.02)


@pytest.mark.parametrize(
    ("pixels", "box", "reason"),
    [
        (in_frame(metal(51, True)), (100, 100, 130, 196), "too small"),
        (in_frame(metal(51, True)), (-90, 400, -10, 500), "too small"),
        (in_frame(metal(51, True) // 7), (80, 80, 216, 216), "backlit"),
        (in_frame(metal(51, True)) // 7, BOX, "too dark"),
        (in_frame(metal(51, True))[..., 1], BOX, "no colour"),
        (in_frame(metal(51, True))[..., [1, 1, 1]], BOX, "no colour"),
    ],
)
def test_a_poor_photo_is_not_judged(model, pixels, box, reason):
    condition = judge(model, pixels, box)
    assert condition.verdict == "not judged"
    assert reason in condition.reason


def test_another_model_is_refused():
    with pytest.raises(InputError, match="--recipe surface"):
        judge(load_model(), in_frame(metal(0, False)), BOX)


def test_with_boxes_the_saliency_recipe_detects_balls_and_not_rough_red_patches(cli, tmp_path):
    rng = np.random.default_rng(0)
    for name in ("set/images", "set/labels"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "set" / "data.yaml").write_text("train: images\nnames: [ball]\n")
    for index in range(13):
        pixels = cv2.resize(rng.integers(90, 200, (6, 6), np.uint8), (200, 200))[..., None].repeat(3, axis=2)
        x, y = rng.integers(30, 70, 2).tolist()
        cv2.circle(pixels, (x, y), 20, (0, 70, 230), -1)
        pixels[130:170, 120:180] = np.multiply((20, 60, 200), rng.uniform(0.5, 1.2, (40, 60, 1)))
        cv2.imwrite(str(tmp_path / (f"set/images/{index}.png" if index < 12 else "new.png")), pixels)
        if index < 12:
            (tmp_path / f"set/labels/{index}.txt").write_text(f"0 {x / 200} {y / 200} 0.2 0.2\n")
    train(tmp_path / "set", tmp_path / "model", recipe="saliency-lssvm")
    (found,) = cli.records("detect", tmp_path / "new.png", "--model", tmp_path / "model")[0]["detections"]
    assert found["label"] == "ball"
    assert found["box"] == pytest.approx([x - 20, y - 20, x + 20, y + 20], abs=2)
