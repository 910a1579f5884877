"""Filling in a web page that needs no other file."""

import base64
import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import jinja2
import numpy as np

from robot_vision.viewer.palette import HINT_COLOURS, STATE_COLOURS
from robot_vision.viewer.wording import spoken

PAGES = Path(__file__).with_name("pages")


def render_page(name: str, scripts: Sequence[str], *, connects: bool = False, **values: object) -> Iterator[str]:
    """The page in pieces. It runs only the named scripts and, unless it `connects`, can reach no server."""
    script = '"use strict";\n' + "\n".join((PAGES / f"{part}.js").read_text("utf-8") for part in scripts)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(PAGES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["spoken"] = spoken
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template(f"{name}.html").generate(
        script=script,
        policy=policy + ("; connect-src 'self'" if connects else ""),
        colours={word: f"#{bytes(bgr[::-1]).hex()}" for word, bgr in (STATE_COLOURS | HINT_COLOURS).items()},
        **values,
    )


def jpeg_url(pixels: np.ndarray, quality: int = 72) -> str:
    _, encoded = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, quality, cv2.IMWRITE_JPEG_OPTIMIZE, 1])
    return "data:image/jpeg;base64," + base64.b64encode(encoded.tobytes()).decode()
