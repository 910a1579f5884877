"""Fitting a lens to views of a board, and judging whether the views can be trusted."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import cv2
import numpy as np

from calibration.board import Corners
from calibration.errors import CalibrationError
from calibration.lens import Lens
from calibration.lens_file import checked
from calibration.views import coverage, distinct

LEAST_VIEWS = 6
LEAST_COVERAGE = 0.3
LEAST_TILT_DEG = 15  # between two views: parallel boards cannot tell focal length from distance
MOST_ERROR_PX = 1.5  # in a picture 640 px wide
MOST_FOCAL_DOUBT = 0.05  # one standard error; every range is wrong by the same share until `calibrate range` is run
_UNTIL = (cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_MAX_ITER, 50, 1e-7)


@dataclass(frozen=True)
class LensFit:
    lens: Lens
    view_errors_px: dict[str, float]  # root mean square, for each view that was used
    dropped: dict[str, str]  # the reason, for each view that was not
    error_px: float
    focal_doubt: float
    tilt_deg: float
    coverage: np.ndarray  # a coarse map of the picture: how many views reached each cell

    @property
    def covered(self) -> float:
        return float(np.mean(self.coverage > 0))

    def summary(self) -> dict[str, Any]:
        figures = ("error_px", "focal_doubt", "tilt_deg", "covered", "view_errors_px", "dropped")
        return asdict(self.lens) | {"view_deg": self.lens.view_deg} | {name: getattr(self, name) for name in figures}


@dataclass(frozen=True)
class _Solution:
    lens: Lens
    errors_px: np.ndarray  # for each view
    normals: np.ndarray
    flags: int

    @property
    def error_px(self) -> float:
        return float(np.sqrt(np.mean(self.errors_px**2)))


def fit_lens(views: Mapping[str, Corners], size_px: tuple[int, int], fisheye: bool = False) -> LensFit:
    """Raise CalibrationError, saying what to do about it, unless the views fix the lens well."""
    used = distinct(views, size_px)
    dropped = {name: "much like another view" for name in views if name not in used}
    px_per_640 = max(1, max(size_px) / 640)
    while True:
        if len(used) < LEAST_VIEWS:
            raise CalibrationError(
                f"only {len(used)} of the {len(views)} views of the board are usable and unlike the others; "
                f"at least {LEAST_VIEWS} are needed, and 20 are better: move and tilt the board between pictures"
            )
        solution = _solve_afresh(list(used.values()), size_px, fisheye)
        # One at a time, since a bad view bends the fit and so makes good ones look bad.
        worst = int(np.argmax(solution.errors_px))
        if solution.errors_px[worst] <= max(2.5 * np.median(solution.errors_px), 0.4 * px_per_640):
            break
        name = list(used)[worst]
        dropped[name] = f"error of {solution.errors_px[worst]:.2f} px: blurred, moving or bent"
        del used[name]
    corners = list(used.values())
    fit = LensFit(
        solution.lens,
        dict(zip(used, solution.errors_px.tolist(), strict=True)),
        dropped,
        solution.error_px,
        _focal_doubt(corners, solution),
        float(np.degrees(np.arccos(np.abs(solution.normals @ solution.normals.T).min().clip(0, 1)))),
        coverage(corners, size_px),
    )
    faults = _faults(fit, px_per_640)
    if not fisheye and fit.error_px > 0.4 * px_per_640 and _is_fisheye(corners, solution):
        faults = ["this is a fisheye lens: add --fisheye"]
    if faults:
        raise CalibrationError(f"these {len(used)} views are too poor to trust:\n  " + "\n  ".join(faults))
    return fit


def _faults(fit: LensFit, px_per_640: float) -> list[str]:
    faults = []
    if fit.error_px > MOST_ERROR_PX * px_per_640:
        faults.append(
            f"the error is {fit.error_px:.2f} px (limit {MOST_ERROR_PX * px_per_640:.1f}): "
            "glue the board to something flat, hold it still, and fix the focus"
        )
    if fit.covered < LEAST_COVERAGE:
        faults.append(
            f"the board reached {fit.covered:.0%} of the picture (at least {LEAST_COVERAGE:.0%}): "
            "bring it nearer, and into the corners"
        )
    if fit.tilt_deg < LEAST_TILT_DEG:
        faults.append(
            f"the board's tilt varies by {fit.tilt_deg:.0f} degrees (at least {LEAST_TILT_DEG}): "
            "tilt it by 30 degrees to each side, up and down"
        )
    if not fit.focal_doubt <= MOST_FOCAL_DOUBT:
        faults.append(
            f"the focal length is uncertain by {fit.focal_doubt:.1%} (limit {MOST_FOCAL_DOUBT:.1%}): "
            "add near, tilted views of a flat board"
        )
    try:
        checked(fit.lens)
    except ValueError as error:
        faults.append(f"the fitted lens is not plausible: {error}")
    return faults


def _flag(name: str, fisheye: bool) -> int:
    # OpenCV 4 numbers the fisheye flags apart; 5 has one set.
    return getattr(cv2.fisheye if fisheye and hasattr(cv2.fisheye, name) else cv2, name)


def _solve_afresh(views: Sequence[Corners], size_px: tuple[int, int], fisheye: bool) -> _Solution:
    """Take the higher distortion terms only where they clearly help: unneeded, they run wild at the picture's edge."""
    width, height = size_px
    few_terms = _flag("CALIB_FIX_K3", fisheye) | _flag("CALIB_FIX_K4", fisheye)
    starts = [
        Lens(width, height, share * width, share * width, (width - 1) / 2, (height - 1) / 2, (0.0,) * 5, fisheye)
        for share in (0.35, 0.6, 1.2)
    ]
    solutions = [found for start in starts if (found := _solve(views, start, few_terms))]
    if not solutions:
        raise CalibrationError("no lens fits these views: check --board, and that all come from one camera")
    plain = min(solutions, key=lambda solution: solution.error_px)
    rich = _solve(views, plain.lens, 0)
    return rich if rich and rich.error_px < 0.9 * plain.error_px else plain


def _solve(views: Sequence[Corners], start: Lens, flags: int) -> _Solution | None:
    board = [view.on_board_mm[None] for view in views]
    pixels = [view.pixels[None] for view in views]
    size, terms = (start.width_px, start.height_px), np.array(start.distortion)
    guided = flags | _flag("CALIB_USE_INTRINSIC_GUESS", start.fisheye)
    try:
        if start.fisheye:
            guided |= _flag("CALIB_RECOMPUTE_EXTRINSIC", True) | _flag("CALIB_FIX_SKEW", True)
            found = cv2.fisheye.calibrate(board, pixels, size, start.matrix, terms[:4], flags=guided, criteria=_UNTIL)
        else:
            guided |= cv2.CALIB_USE_LU  # older releases take an SVD, which is many times slower
            found = cv2.calibrateCamera(board, pixels, size, start.matrix, terms, flags=guided, criteria=_UNTIL)
    except cv2.error:
        return None
    error_px, matrix, terms, turns, shifts = found
    if not np.isfinite(error_px):
        return None
    fx_px, fy_px, cx_px, cy_px = matrix[[0, 1, 0, 1], [0, 1, 2, 2]].tolist()
    lens = replace(start, fx_px=fx_px, fy_px=fy_px, cx_px=cx_px, cy_px=cy_px, distortion=tuple(terms.ravel().tolist()))
    rotations = np.array([cv2.Rodrigues(turn)[0] for turn in turns])
    # Through our own projection, so that the errors are those of the lens as it will be used.
    misses = [
        lens.project(view.on_board_mm @ rotation.T + np.ravel(shift)) - view.pixels
        for view, rotation, shift in zip(views, rotations, shifts, strict=True)
    ]
    errors_px = np.array([np.sqrt(2 * np.mean(miss**2)) for miss in misses])
    return _Solution(lens, np.nan_to_num(errors_px, nan=1e6), rotations[:, :, 2], flags)


def _focal_doubt(views: Sequence[Corners], solution: _Solution) -> float:
    """A jackknife over views. The solver's own figure takes each corner's error as independent, and flatters."""
    focals = []
    for at in range(len(views)):
        rest = _solve([*views[:at], *views[at + 1 :]], solution.lens, solution.flags)
        if rest is None:
            return 1.0
        focals.append((rest.lens.fx_px / solution.lens.fx_px, rest.lens.fy_px / solution.lens.fy_px))
    return float(np.std(focals, axis=0).max() * np.sqrt(len(views) - 1))


def _is_fisheye(views: Sequence[Corners], pinhole: _Solution) -> bool:
    try:
        other = _solve_afresh(views, (pinhole.lens.width_px, pinhole.lens.height_px), fisheye=True)
    except CalibrationError:
        return False
    return other.error_px < 0.6 * pinhole.error_px
