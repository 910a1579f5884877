"""A board on a sheet of paper, at its true size."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from calibration.board import Board
from calibration.errors import CalibrationError

PAPERS_MM = {"a4": (297, 210), "a3": (420, 297), "a2": (594, 420), "letter": (279.4, 215.9), "tabloid": (431.8, 279.4)}
_DOTS_PER_MM = 20
_MARGIN_MM = 14  # the detector needs white round the board, and the caption stands there


def write_sheet(board: Board, paper: str, path: Path) -> None:
    """Write a PDF or PNG. Its caption gives the options that name the board."""
    if path.suffix.lower() not in (".pdf", ".png"):
        raise CalibrationError("the board's file must end in .pdf or .png")
    if paper.lower() not in PAPERS_MM:
        raise CalibrationError(f"unknown paper {paper!r}; choose from {', '.join(PAPERS_MM)}")
    squares = np.array([board.columns + 1, board.rows + 1])
    paper_mm = np.array(PAPERS_MM[paper.lower()])[:: 1 if board.columns >= board.rows else -1]
    largest_mm = ((paper_mm - 2 * _MARGIN_MM) / squares).min()
    if board.square_mm > largest_mm:
        raise CalibrationError(f"the board does not fit on {paper}: its squares can be {int(largest_mm)} mm at most")
    side = round(board.square_mm * _DOTS_PER_MM)
    if board.dictionary:
        pattern = board.charuco().generateImage((squares * side).tolist())
    else:
        pattern = (
            (np.indices(squares[::-1].tolist()).sum(axis=0) % 2 * 255).astype(np.uint8).repeat(side, 0).repeat(side, 1)
        )
    sheet = np.full(np.round(paper_mm[::-1] * _DOTS_PER_MM).astype(int), 255, np.uint8)
    top, left = (np.array(sheet.shape) - pattern.shape) // 2
    sheet[top : top + len(pattern), left : left + pattern.shape[1]] = pattern
    corner = (_MARGIN_MM * _DOTS_PER_MM, len(sheet) - 7 * _DOTS_PER_MM)
    cv2.putText(sheet, f"{board.options}   (print at 100%)", corner, cv2.FONT_HERSHEY_SIMPLEX, 2, (0,), 4)
    dpi = _DOTS_PER_MM * 25.4
    Image.fromarray(sheet > 127).save(path, resolution=dpi, dpi=(dpi, dpi))
