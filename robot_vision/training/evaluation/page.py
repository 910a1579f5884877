"""The evaluation as one web page: figures, confusion, precision-recall curves and the worst mistakes."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from robot_vision.files import replacing
from robot_vision.frames.images import map_ahead, read_image
from robot_vision.training.cutouts import cut
from robot_vision.training.evaluation.evaluate import Evaluation
from robot_vision.training.evaluation.outcome import Outcome, Verdict
from robot_vision.viewer.page import jpeg_url, render_page

_THUMBNAIL_PX = 240
_CURVE_POINTS = 200


def write_page(evaluations: Sequence[Evaluation], path: Path) -> None:
    sections = [
        _section(f"{title} of {evaluation.model}", outcome)
        for evaluation in evaluations
        for title, outcome in (
            ("Classifier", evaluation.classifier),
            ("With noise added: classifier", evaluation.noisy),
            ("Detector", evaluation.detector),
        )
        if outcome
    ]
    page = "".join(render_page("evaluation", (), dataset=evaluations[0].dataset, sections=sections))
    with replacing(path) as scratch:
        scratch.write_text(page, "utf-8", errors="replace")


def _section(title: str, outcome: Outcome) -> dict[str, Any]:
    return {
        "title": title,
        "figures": outcome.figures,
        "warnings": outcome.warnings,
        "curves": {label: _points(*curve) for label, curve in outcome.curves.items()},
        "mistakes": list(zip(outcome.mistakes, map_ahead(_thumbnail, outcome.mistakes), strict=True)),
    }


def _points(precision: np.ndarray, recall: np.ndarray) -> str:
    """For an SVG of 100 by 100."""
    rises = np.unique(np.ceil(recall * _CURVE_POINTS), return_index=True)[1]
    points = [(0, precision[0]), *zip(recall[rises], precision[rises], strict=True)] if len(recall) else []
    return " ".join(f"{100 * x:.1f},{100 - 100 * y:.1f}" for x, y in points)


def _thumbnail(mistake: Verdict) -> str:
    pixels = cut(read_image(mistake.path), mistake.box)
    height, width = pixels.shape[:2]
    scale = min(1, _THUMBNAIL_PX / max(height, width))
    size = (max(1, round(width * scale)), max(1, round(height * scale)))
    return jpeg_url(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA))
