"""Shapes and text on a BGR picture, in units that grow with it."""

from functools import lru_cache

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from robot_vision.guidance.decision import Box
from robot_vision.viewer.palette import INK, Colour

FONT_SIZE = 15
CHIP_HEIGHT = 21
CHIP_PADDING = 7
MAX_CHARACTERS = 160
_SUBPIXEL_BITS = 4


class Painter:
    def __init__(self, canvas: np.ndarray, unit_px: float) -> None:
        self.canvas = canvas
        self.unit_px = unit_px
        self.height, self.width = canvas.shape[0] / unit_px, canvas.shape[1] / unit_px
        self._line_px = max(1, round(unit_px))

    def shade(self, box: Box) -> None:
        """Darken a box, so that light text can be read on it."""
        region = self._region(box)
        if region.size:
            region[:] = cv2.convertScaleAbs(region, alpha=0.25, beta=12)

    def area(self, corners: np.ndarray, colour: Colour) -> None:
        """Tint a polygon, leaving what is under it visible."""
        (x0, y0), (x1, y1) = np.maximum(corners.min(axis=0) - 2, 0), corners.max(axis=0) + 2
        region = self._region((x0, y0, x1, y1))
        if not region.size:
            return
        origin = np.round(np.array([x0, y0]) * self.unit_px)
        points = [np.round((corners * self.unit_px - origin) * (1 << _SUBPIXEL_BITS)).astype(np.int32)]
        filled = cv2.fillPoly(region.copy(), points, colour, cv2.LINE_AA, _SUBPIXEL_BITS)
        region[:] = cv2.addWeighted(region, 0.7, filled, 0.3, 0)
        cv2.polylines(region, points, True, colour, self._line_px, cv2.LINE_AA, _SUBPIXEL_BITS)

    def outline(self, box: Box, colour: Colour) -> None:
        """A frame just outside the box, with a dark rim that shows against the sky."""
        x0, y0, x1, y1 = (round(value * self.unit_px) for value in box)
        for ring, ring_colour in enumerate((colour, colour, INK)):
            for out in range(1 + ring * self._line_px, 1 + (ring + 1) * self._line_px):
                cv2.rectangle(self.canvas, (x0 - out, y0 - out), (x1 + out, y1 + out), ring_colour)

    def chip_size(self, text: str) -> tuple[float, float]:
        return self._lettering(text).shape[1] / self.unit_px + 2 * CHIP_PADDING, CHIP_HEIGHT

    def chip(
        self, text: str, x: float, y: float, fill: Colour | None, ink: Colour, max_width: float = float("inf")
    ) -> float:
        """Write one line, cut to `max_width`, and return where it ends."""
        width = self.chip_size(text)[0]
        while width > max_width:
            if len(text) <= 4 or max_width <= 0:
                return x
            text = text[: min(len(text) - 4, MAX_CHARACTERS, int(len(text) * max_width / width))] + "..."
            width = self.chip_size(text)[0]
        if fill and (plate := self._region((x, y, x + width, y + CHIP_HEIGHT))).size:
            cv2.rectangle(plate, (0, 0), plate.shape[1::-1], fill, cv2.FILLED)
        region = self._region((x + CHIP_PADDING, y, x + width, y + CHIP_HEIGHT))
        cover = self._lettering(text)[: region.shape[0], : region.shape[1]]
        if cover.size:
            region = region[: cover.shape[0], : cover.shape[1]]
            solid = cv2.merge([np.full(cover.shape, channel, np.uint8) for channel in ink])
            region[:] = cv2.blendLinear(solid, region, cover, 1 - cover)
        return x + width

    def _region(self, box: Box) -> np.ndarray:
        x0, y0, x1, y1 = (max(0, round(value * self.unit_px)) for value in box)
        return self.canvas[y0:y1, x0:x1]

    def _lettering(self, text: str) -> np.ndarray:
        return _lettering(text[:MAX_CHARACTERS], round(FONT_SIZE * self.unit_px))


@lru_cache(maxsize=64)
def _lettering(text: str, size_px: int) -> np.ndarray:
    """Ink cover of a line, from 0 to 1. Ranges change on every frame, so lines are put together from letters."""
    letters = [_letter(character, size_px) for character in text]
    spare_px = size_px // 4
    line = np.zeros((_height_px(size_px), sum(advance for _, advance in letters) + spare_px), np.float32)
    x = 0
    for cover, advance in letters:
        target = line[:, x : x + advance + spare_px]
        np.maximum(target, cover[:, : target.shape[1]], out=target)
        x += advance
    return line[:, :x]


@lru_cache(maxsize=512)
def _letter(character: str, size_px: int) -> tuple[np.ndarray, int]:
    # Pillow's own typeface looks the same everywhere; OpenCV's changes between versions 4 and 5.
    font = ImageFont.load_default(size_px)
    character = character if character.isprintable() else " "
    advance = round(font.getlength(character) * (1.4 if character == " " else 1))
    image = Image.new("L", (advance + size_px, _height_px(size_px)))
    ImageDraw.Draw(image).text((0, round(size_px * 1.05)), character, 255, font, anchor="ls")
    return (np.asarray(image, np.float32) / 255) ** 0.7, advance  # the power thickens thin strokes


def _height_px(size_px: int) -> int:
    return round(size_px * CHIP_HEIGHT / FONT_SIZE)
