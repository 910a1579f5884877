import numpy as np
import pytest

from calibration.board import Corners
from calibration.errors import CalibrationError
from calibration.lens import Lens
from calibration.lens_fit import fit_lens
from calibration.views import MOST_VIEWS
from tests.calibration.boards import poses

LENS = Lens(640, 480, 540, 500, 331, 232, (-0.2, 0.08, 0.001, 0, 0))
FISHEYE = Lens(640, 480, 230, 230, 325, 236, (-0.02, 0.003, 0, 0), fisheye=True)
GRID_MM = np.array([(x * 25, y * 25, 0) for y in range(6) for x in range(9)], np.float32)


def views(lens, count, noise_px=0.15, **pose):
    rng, seen = np.random.default_rng(1), {}
    for index, (rotation, middle_mm) in enumerate(poses(count, **pose)):
        pixels = lens.project((GRID_MM - GRID_MM.mean(axis=0)) @ rotation.T + middle_mm)
        seen[f"view {index}"] = Corners(GRID_MM, (pixels + rng.normal(0, noise_px, pixels.shape)).astype(np.float32))
    return seen


def test_recovers_a_lens_whose_pixels_are_not_square():
    fit = fit_lens(views(LENS, 15), (640, 480))
    np.testing.assert_allclose(fit.lens.matrix, LENS.matrix, atol=3)
    assert abs(fit.lens.fx_px / LENS.fx_px - 1) < 4 * fit.focal_doubt < 0.02


def test_a_wide_lens_needs_the_fisheye_model_and_is_told_so():
    seen = views(FISHEYE, 14, distance_mm=110, spread=1.1, tilt=0.25)
    np.testing.assert_allclose(fit_lens(seen, (640, 480), fisheye=True).lens.matrix, FISHEYE.matrix, atol=2)
    with pytest.raises(CalibrationError, match="--fisheye"):
        fit_lens(seen, (640, 480))


def test_drops_a_view_of_a_bent_board_and_no_other():
    seen = views(LENS, 12)
    seen["view 4"].pixels[:, 1] += 6 * np.sin(GRID_MM[:, 0] / 40)
    fit = fit_lens(seen, (640, 480))
    assert list(fit.dropped) == ["view 4"]
    assert fit.lens.fx_px == pytest.approx(540, rel=0.01)


def test_a_long_video_is_thinned():
    assert len(fit_lens(views(LENS, 500), (640, 480)).view_errors_px) == MOST_VIEWS


@pytest.mark.parametrize(
    ("count", "flaw", "advice"),
    [
        (5, {}, "at least 6"),
        (15, {"tilt": 0}, "tilt"),
        (15, {"distance_mm": 900, "spread": 0.06}, "bring it nearer"),
        (15, {"noise_px": 2}, "something flat"),
    ],
)
def test_a_poor_set_is_refused_with_advice(count, flaw, advice):
    with pytest.raises(CalibrationError, match=advice):
        fit_lens(views(LENS, count, **flaw), (640, 480))


def test_copies_of_one_view_count_once():
    with pytest.raises(CalibrationError, match="only 1 of the 20"):
        fit_lens(dict.fromkeys(map(str, range(20)), views(LENS, 1)["view 0"]), (640, 480))
