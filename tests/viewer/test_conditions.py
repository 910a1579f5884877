import base64

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from robot_vision.errors import InputError
from robot_vision.guidance.decision import Obstacle
from robot_vision.models.model_file import Model
from robot_vision.viewer.palette import RUST
from robot_vision.viewer.report import write_report
from tests.viewer.samples import clear, facing, record

STEEL, BROWN = (150, 145, 140), (45, 85, 160)
BOXES = {"clean": (20, 100, 148, 228), "rusty": (170, 100, 298, 228), "dark": (320, 100, 448, 228)}


def metal(seed, rusty):
    rng = np.random.default_rng(seed)
    pixels = np.full((128, 128, 3), STEEL, np.float32)
    if rusty:
        cv2.circle(pixels, rng.integers(50, 78, 2).tolist(), int(rng.integers(32, 44)), BROWN, cv2.FILLED)
    mottle = cv2.resize(rng.normal(0, 12, (16, 16)), (128, 128))[..., None]
    return (pixels * rng.uniform(0.85, 1.15) + mottle).clip(0, 255).astype(np.uint8)


@pytest.fixture(scope="module")
def surface_model(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("surfaces")
    for seed in range(32):
        path = folder / "photos" / ("rust" if seed % 2 else "clean") / f"{seed}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        cv2.imwrite(str(path), metal(seed, seed % 2))
    cli.records("train", folder / "photos", "--recipe", "surface", "--output", folder / "surface.rvm")
    return folder / "surface.rvm"


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    pixels = np.full((480, 640, 3), (235, 210, 190), np.uint8)
    for (x0, y0, x1, y1), patch in zip(BOXES.values(), (metal(90, False), metal(91, True), 20), strict=True):
        pixels[y0:y1, x0:x1] = patch
    seen = [
        *(("damper", box) for box in BOXES.values()),
        ("splice", (500, 20, 520, 40)),
        ("marker_ball", BOXES["rusty"]),
    ]
    obstacles = [Obstacle(n, label, 0.9, 900, 20, "step_over", box) for n, (label, box) in enumerate(seen, 1)]
    decisions = [decision for obstacle in obstacles for decision in (facing(obstacle), *[clear()] * 4)]
    return record(tmp_path_factory.mktemp("recording"), decisions, pixels)


def test_each_fitting_gets_a_condition_and_rust_is_marked(cli, recording, surface_model, page, tmp_path):
    (summary,) = cli.records("report", recording, "--surface-model", surface_model, "--output", tmp_path / "run.html")
    verdicts = ["clean", "rust suspected", "not judged", "not judged", "not judged"]
    assert [fitting["condition"] for fitting in summary["fittings"]] == verdicts
    for fitting, cause in zip(summary["fittings"][2:], ("dark", "small", "paint"), strict=True):
        assert cause in fitting["condition_reason"]

    page.goto((tmp_path / "run.html").as_uri())
    expect(page.locator(".condition .chip")).to_have_text(verdicts)
    marked = []
    for image in page.locator("#fittings img").all():
        photo = cv2.imdecode(np.frombuffer(base64.b64decode(image.get_attribute("src").split(",")[1]), np.uint8), 1)
        marked.append((np.linalg.norm(photo - np.array(RUST), axis=2) < 130).sum() > 100)
    assert marked == [False, True, False, False, False]


def test_another_kind_of_model_is_refused_even_with_nothing_to_judge(recording, tmp_path):
    with pytest.raises(InputError, match="not a surface model"):
        write_report(recording, tmp_path / "run.html", surface_model=Model({}), start_s=0.1, end_s=0.3)
