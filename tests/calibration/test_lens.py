from dataclasses import replace

import cv2
import numpy as np
import pytest

from calibration.errors import CalibrationError
from calibration.lens import Lens

PLAIN = Lens(640, 480, 540, 510, 331, 236)
LENSES = {
    "plain": PLAIN,
    "barrel": replace(PLAIN, distortion=(-0.27, -0.04, 0.002, -0.0003, 0.24)),
    "decentred": replace(PLAIN, distortion=(0.3, -0.2, 0.019, 0.026, 0)),
    "rational": replace(PLAIN, distortion=(0.4, 0.1, 0.001, 0.002, 0.01, 0.7, 0.2, 0.03, 0.002, -0.001, 0.001, 0.002)),
    "fisheye": Lens(640, 480, 300, 305, 322, 241, (-0.04, 0.01, -0.005, 0.001), fisheye=True),
}
GRID = np.stack(np.meshgrid(np.linspace(0, 639, 17), np.linspace(0, 479, 13)), axis=-1).reshape(-1, 2)


@pytest.mark.parametrize("lens", LENSES.values(), ids=LENSES)
def test_rays_return_to_their_pixels_here_and_in_opencv(lens):
    rays = lens.unproject(GRID)
    peer = cv2.fisheye.projectPoints if lens.fisheye else cv2.projectPoints
    theirs = peer(rays[:, None], np.zeros(3), np.zeros(3), lens.matrix, np.array(lens.distortion or [0.0] * 4))[0]
    np.testing.assert_allclose(np.linalg.norm(rays, axis=1), 1)
    np.testing.assert_allclose(lens.project(rays * 700), GRID, atol=0.01)
    np.testing.assert_allclose(theirs.reshape(-1, 2), GRID, atol=0.01)


def test_what_is_out_of_view_never_folds_into_the_picture():
    lens = replace(PLAIN, distortion=(0.16, -0.27, 0, 0, 0))
    across = lens.project([(x, 0, 1) for x in np.linspace(0, 5, 200)])[:, 0]
    assert (np.diff(across) > 0).all()
    assert np.isnan(lens.project([(0.1, 0, -1)])).all()


def test_another_size_of_the_same_view_keeps_each_ray():
    lens = LENSES["barrel"]
    np.testing.assert_allclose(lens.for_size(1280, 960).unproject(GRID * 2 + 0.5), lens.unproject(GRID), atol=1e-6)
    assert lens.for_size(1640, 1232).view_deg == pytest.approx(lens.view_deg, abs=0.01)


def test_another_crop_is_refused():
    with pytest.raises(CalibrationError, match="another crop"):
        PLAIN.for_size(1280, 720)


def test_another_sensor_mode_or_focus_is_refused():
    lens = replace(PLAIN, camera_mode={"sensor_size": [1640, 1232], "lens_position": 1.0})
    lens.check_mode({"sensor_size": (1640, 1232), "lens_position": 1.02, "flip": True})
    with pytest.raises(CalibrationError, match="sensor_size"):
        lens.check_mode({"sensor_size": (640, 480)})
    with pytest.raises(CalibrationError, match="lens_position"):
        lens.check_mode({"lens_position": 2})
