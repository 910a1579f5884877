import cv2
import numpy as np
import pytest

from calibration.errors import CalibrationError
from calibration.mount import fit_mount
from calibration.ranges import fit_ranges

TAPE_MM = np.array([300.0, 500, 750, 1000, 1400, 1800])


def edges(right_mm, up_mm, turn_rad=(0, 0, 0), diameter_mm=24):
    """Rays to where the lens's lines of sight graze the wire."""
    axis = complex(right_mm, -up_mm)
    half_angle = np.arcsin(diameter_mm / 2 / abs(axis))
    grazes = [axis * np.cos(half_angle) * np.exp(side * 1j * half_angle) for side in (1, -1)]
    points = np.array([[(graze.real, graze.imag, z_mm) for z_mm in (400, 700, 1500)] for graze in grazes])
    return points @ cv2.Rodrigues(np.array(turn_rad, float))[0] / np.linalg.norm(points, axis=2, keepdims=True)


@pytest.mark.parametrize("place_mm", [(0, 150), (-35, -120), (-200, 0), (90, 60)])
def test_a_tilted_swaying_camera_gives_the_wires_place(place_mm):
    rolls = 0.06 * np.sin(np.linspace(0, 4 * np.pi, 24, endpoint=False))
    fit = fit_mount([edges(*place_mm, (0.15, -0.1, roll)) for roll in rolls], 24)
    assert (fit.right_mm, fit.up_mm) == pytest.approx(place_mm, abs=0.2)
    assert fit.sway_deg == pytest.approx(2.4, abs=0.1)
    assert fit.aim_deg == pytest.approx((5.8, -8.6), abs=0.2)


def test_another_wire_in_some_frames_is_passed_over():
    fit = fit_mount([edges(10, 150)] * 7 + [edges(300, 100), edges(10, 250), None], 24)
    assert (fit.right_mm, fit.up_mm, fit.frames_used) == pytest.approx((10, 150, 7))


@pytest.mark.parametrize(
    ("frames", "cause"),
    [
        ([None] * 5, "found in 0 of 5"),
        ([edges(0, 150)] * 4 + [None] * 6, "found in 4 of 10"),
        ([edges(0, 150), edges(0, -150), edges(150, 0)] * 3, "agree"),
        ([edges(0, up_mm) for up_mm in (135, 150, 168)], "uncertain"),
    ],
)
def test_a_doubtful_mount_is_refused(frames, cause):
    with pytest.raises(CalibrationError, match=cause):
        fit_mount(frames, 24)


def test_each_error_comes_from_a_line_that_never_saw_the_frame():
    said = (TAPE_MM + 120) / 1.1 + [3, -6, 9, 0, -20, 15]
    fit = fit_ranges(said, TAPE_MM)
    assert (fit.scale, fit.offset_mm) == pytest.approx((1.1, -120), rel=0.05)
    for row, error in enumerate(fit.errors):
        rest = fit_ranges(np.delete(said, row), np.delete(TAPE_MM, row))
        assert error == pytest.approx((rest.scale * said[row] + rest.offset_mm) / TAPE_MM[row] - 1)


@pytest.mark.parametrize("row", range(6))
def test_a_mistyped_distance_is_left_out_and_shows(row):
    tape = TAPE_MM.copy()
    tape[row] *= 0.6
    fit = fit_ranges(TAPE_MM + 120, tape)
    assert (fit.scale, fit.offset_mm) == pytest.approx((1, -120))
    assert np.flatnonzero(~fit.fitted) == [row]
    assert fit.worst_error > 0.5


@pytest.mark.parametrize(
    ("said", "tape", "cause"),
    [
        ([], [], "at least 4"),
        ([500, 520, 540, 560], [500, 520, 540, 560], "1.5 times"),
        ([900] * 6, TAPE_MM, "do not follow"),
        (2500 - TAPE_MM, TAPE_MM, "do not follow"),
    ],
)
def test_poor_ranges_are_refused(said, tape, cause):
    with pytest.raises(CalibrationError, match=cause):
        fit_ranges(said, tape)
