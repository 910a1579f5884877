import json
import shutil
from dataclasses import replace

import cv2
import numpy as np
import pytest

from robot_vision.errors import InputError
from robot_vision.models.classifier import Classifier
from robot_vision.models.model_file import Model, load_model, save_model
from robot_vision.training.evaluation.evaluate import evaluate
from robot_vision.training.train import train
from tests.classifier.shapes import SHAPES, draw, write_classes

THREE = SHAPES[:3]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("shapes")
    write_classes(root / "train", THREE, range(10))
    write_classes(root / "val", THREE, range(100, 108))
    (root / "train/ring/broken.jpg").write_bytes(b"\xff\xd8\xff")
    return root


@pytest.fixture(scope="module")
def trained(cli, root, tmp_path_factory):
    (summary,) = cli.records("train", root, "--output", tmp_path_factory.mktemp("model") / "new" / "shapes.v1")
    return summary


def test_training_lists_what_it_skipped_and_carries_other_parts_over(trained):
    part = trained["parts"]["classifier"]
    assert part["pictures"] == dict.fromkeys(THREE, 10)
    assert part["cross_validation"]["count"] == 30
    assert [entry["path"][-10:] for entry in trained["skipped"]] == ["broken.jpg"]
    assert "--add keeps them" in trained["warnings"][0]
    old, new = load_model(), load_model(trained["model"])
    assert trained["carried_over"] == [name for name in old.parts if name != "classifier"]
    assert new.with_parts(classifier=old.parts["classifier"]).id == old.id


def test_classify_answers_for_every_readable_picture_then_names_the_others(cli, root, trained):
    done = cli("classify", root / "train/ring/broken.jpg", root / "val", "--model", trained["model"], "--json")
    answers = [json.loads(line) for line in done.stdout.splitlines()]
    assert [answer["label"] for answer in answers] == [shape for shape in sorted(THREE) for _ in range(8)]
    assert all(sum(answer["scores"].values()) == pytest.approx(1, abs=1e-5) for answer in answers)
    assert (done.returncode, "broken.jpg" in done.stderr) == (2, True)


def test_evaluate_shows_the_mislabelled_picture_and_the_overlap(cli, root, trained, tmp_path):
    folder = shutil.copytree(root / "val", tmp_path / "val")
    cv2.imwrite(str(folder / "ring/<b>.png"), draw("cross", 200))
    cv2.imwrite(str(folder / "ring/seen.jpg"), draw("ring", 3, size=(120, 80)))
    (folder / "discs").rename(folder / "DISCS")
    page = tmp_path / "page.html"
    (summary,) = cli.records("evaluate", folder, "--model", trained["model"], "--report", page)
    assert summary["confusion"] == [[8, 0, 0], [0, 8, 0], [1, 0, 9]]
    assert summary["accuracy"] == pytest.approx(25 / 26, abs=1e-4)
    assert [(mistake["label"], mistake["said"]) for mistake in summary["worst_mistakes"]] == [("ring", "cross")]
    assert (summary["overlap"], len(summary["warnings"])) == (1, 1)
    html = page.read_text("utf-8")
    assert ("&lt;b&gt;.png" in html, html.count("<img"), html.count("<polyline")) == (True, 1, 3)


def test_the_median_saves_the_published_recipe_from_noise(cli, root, tmp_path):
    for recipe in ("hog-svm", "ihog-svm"):
        train(root, tmp_path / recipe, recipe=recipe, classes=["Ring", "cross"], kernel="linear")
    models = ("--model", tmp_path / "hog-svm", "--model", tmp_path / "ihog-svm")
    table = cli("evaluate", root, *models, "--classes", "ring,cross", "--noise").stdout
    assert [line.split()[1:4] for line in table.splitlines() if "ihog-svm" in line and "clean" in line] == [
        ["ihog-svm", "clean", "100.0%"]
    ]
    speckled = draw("ring", 300)
    speckled[::5, ::5] = 255
    plain, median = (
        np.linalg.norm(describe(speckled) - describe(draw("ring", 300)))
        for describe in (Classifier.of(load_model(path)).describe for path in models[1::2])
    )
    assert median < plain / 2


def test_a_new_class_is_added_without_the_old_pictures(root, trained, tmp_path):
    added = tmp_path / "added"
    summary = train(write_classes(tmp_path / "new", ["zigzag"], range(6)), added, base=trained["model"], add=True)
    assert summary["warnings"] == []
    assert evaluate(write_classes(tmp_path / "val", SHAPES, range(100, 106)), added).to_json()["accuracy"] == 1
    assert evaluate(root / "train", added).to_json()["overlap"] == 30


def test_the_seed_decides_the_model(tmp_path):
    folder = write_classes(tmp_path / "few", ["ring", "cross"], range(2))
    for name in "ab":
        train(folder, tmp_path / name, seed=5)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_boxes_teach_the_classifier_and_the_background_between_them(tmp_path):
    for seed in range(8):
        photo = cv2.resize(np.random.default_rng(seed).integers(110, 220, (30, 40, 3), np.uint8), (400, 300))
        photo[:64, :96] = draw("ring", seed)
        cv2.imwrite(str(tmp_path / f"{seed}.png"), photo)
        (tmp_path / f"{seed}.txt").write_text(f"0 0.12 {32 / 300} 0.24 {64 / 300}")
    (tmp_path / "classes.txt").write_text("ring")
    summary = train(tmp_path, tmp_path / "model", recipe="ihog-svm")
    assert summary["parts"]["classifier"]["pictures"] == {"background": 16, "ring": 8}
    assert Classifier.of(load_model(tmp_path / "model")).classify(draw("ring", 99)).label == "ring"


@pytest.mark.parametrize(
    ("shapes", "count", "options", "cause"),
    [
        (["ring"], 3, {"recipe": "hog-svm"}, "only the class ring"),
        (THREE, 1, {"recipe": "hog-svm"}, "at least 2"),
        (THREE, 2, {"recipe": "resnet"}, "choose from"),
        (THREE, 2, {"recipe": "hog-svm", "add": True}, "--add works only"),
        (THREE, 2, {"gamma_correction": 0.5}, "--gamma works only"),
        (THREE, 2, {"classes": ["ring", "square"]}, "no class 'square'"),
    ],
)
def test_a_refusal_leaves_the_old_model_alone(tmp_path, shapes, count, options, cause):
    (tmp_path / "model").write_text("old")
    with pytest.raises(InputError, match=cause):
        train(write_classes(tmp_path / "set", shapes, range(count)), tmp_path / "model", **options)
    assert (tmp_path / "model").read_text() == "old"


@pytest.mark.parametrize("array", ["weights", "memory", "features.means", "calibration"])
def test_arrays_that_do_not_fit_are_an_error(trained, tmp_path, array):
    part = load_model(trained["model"]).parts["classifier"]
    save_model(
        Model({"classifier": replace(part, arrays={**part.arrays, array: part.arrays[array][:2]})}), tmp_path / "m"
    )
    with pytest.raises(InputError, match="damaged"):
        Classifier.of(load_model(tmp_path / "m"))


@pytest.mark.parametrize("shape", [(1, 1, 3), (1, 5000, 3), (777, 3, 3), (40, 60)])
def test_any_picture_gets_probabilities(trained, shape):
    pixels = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    assert sum(Classifier.of(load_model(trained["model"])).classify(pixels).scores.values()) == pytest.approx(1)


def test_mirroring_and_right_angles_change_nothing(trained):
    classifier, pixels = Classifier.of(load_model(trained["model"])), draw("zigzag", 0)
    expected = classifier.classify(pixels).scores
    for turned in (pixels[::-1], pixels[:, ::-1], np.rot90(pixels)):
        assert classifier.classify(np.ascontiguousarray(turned)).scores == pytest.approx(expected, abs=0.05)


def test_the_bundled_classifier_on_real_crops_that_it_has_not_seen(data):
    summary = evaluate(data / "crops").to_json()
    assert summary["accuracy"] >= 0.92
    assert summary["overlap"] == 0
