"""Photos of our own printed sheet, taken through a known lens."""

import cv2
import numpy as np

from calibration.printable import write_sheet

SHEET_MM = np.array([297, 210])


def poses(count, distance_mm=420, tilt=0.5, spread=0.22, seed=0):
    """Rotations of the sheet, and where its middle lies."""
    rng = np.random.default_rng(seed)
    for _ in range(count):
        rotation = cv2.Rodrigues(rng.uniform(-1, 1, 3) * (tilt, tilt, 0.3))[0]
        yield rotation, np.array([*rng.uniform(-spread, spread, 2) * (1, 0.7), 1]) * distance_mm * rng.uniform(1, 1.3)


def photograph(board, lens, sheet_poses, folder):
    write_sheet(board, "a4", folder / ".sheet.png")
    sheet = cv2.resize(cv2.imread(str(folder / ".sheet.png"), 0), SHEET_MM * 2, interpolation=cv2.INTER_AREA)
    rays = lens.unproject(np.stack(np.meshgrid(range(lens.width_px), range(lens.height_px)), axis=-1))
    pictures = []
    for rotation, middle_mm in sheet_poses:
        along, lens_mm = rays @ rotation, -middle_mm @ rotation
        on_sheet = (lens_mm[:2] - along[..., :2] * lens_mm[2] / along[..., 2:] + SHEET_MM / 2) * 2 - 0.5
        picture = cv2.remap(sheet, on_sheet.astype(np.float32), None, cv2.INTER_LINEAR, borderValue=150)
        pictures.append(cv2.GaussianBlur(picture, (0, 0), 0.7))
        cv2.imwrite(str(folder / f"{len(pictures)}.png"), pictures[-1])
    return pictures
