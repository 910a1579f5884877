"""Lens files: ROS camera_info is written; it, OpenCV's FileStorage (YAML, XML, JSON) and Kalibr's camchain are read."""

import re
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import yaml

from calibration.errors import CalibrationError
from calibration.lens import Lens

MAX_BYTES = 2 << 20
MAX_DEPTH = 16
_FISHEYE_MODELS = {"equidistant", "equi", "fisheye"}
_PINHOLE_MODELS = {"plumb_bob", "rational_polynomial", "radtan", "none", ""}
_MATRIX_KEYS = ("cameramatrix", "k", "mtx", "intrinsicmatrix")
_DISTORTION_KEYS = ("distortioncoefficients", "distortioncoeffs", "distcoeffs", "distcoeff", "dist", "d")


def read_lens(path: Path) -> Lens:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is larger than the limit of {MAX_BYTES >> 20} MiB")
        text = path.read_text(encoding="utf-8-sig").strip()
        return _lens_from(_parse_xml(text) if text.startswith("<") else _parse_yaml(text))
    except OSError as error:
        raise CalibrationError(f"cannot read the calibration {path}: {error.strerror or error}") from error
    except UnicodeDecodeError as error:
        raise CalibrationError(f"{path} is not a lens calibration: it is not UTF-8 text") from error
    except (ValueError, TypeError, OverflowError, yaml.YAMLError, ElementTree.ParseError) as error:
        raise CalibrationError(f"{path} is not a usable lens calibration: {error}") from error


def write_lens(lens: Lens, path: Path) -> None:
    """Write ROS camera_info YAML. ROS passes over the one key that we add, `camera_mode`."""
    if lens.fisheye:
        model, count = "equidistant", 4
    elif len(lens.distortion) <= 5:
        model, count = "plumb_bob", 5
    else:
        model, count = "rational_polynomial", max(8, len(lens.distortion))
    fields = {
        "image_width": lens.width_px,
        "image_height": lens.height_px,
        "camera_name": "robot_vision",
        "camera_matrix": _ros_matrix(lens.matrix),
        "distortion_model": model,
        "distortion_coefficients": _ros_matrix(np.pad([lens.distortion], ((0, 0), (0, count - len(lens.distortion))))),
        "rectification_matrix": _ros_matrix(np.eye(3)),
        "projection_matrix": _ros_matrix(lens.matrix @ np.eye(3, 4)),
    }
    if lens.camera_mode:
        fields["camera_mode"] = dict(lens.camera_mode)
    path.write_text(yaml.safe_dump(fields, sort_keys=False, default_flow_style=None, width=200), encoding="utf-8")


def checked(lens: Lens) -> Lens:
    """Raise ValueError for numbers that no camera has."""
    if not (16 <= lens.width_px <= 65_535 and 16 <= lens.height_px <= 65_535):
        raise ValueError(f"the picture size is {lens.width_px}x{lens.height_px}")
    if not all(0.1 <= focal_px / lens.width_px <= 50 for focal_px in (lens.fx_px, lens.fy_px)):
        raise ValueError(
            f"focal lengths of {lens.fx_px:g} and {lens.fy_px:g} px fit no picture {lens.width_px} px wide"
        )
    if not (0.25 <= lens.cx_px / lens.width_px <= 0.75 and 0.25 <= lens.cy_px / lens.height_px <= 0.75):
        raise ValueError(
            f"its centre ({lens.cx_px:g}, {lens.cy_px:g}) is far from the middle of {lens.width_px}x{lens.height_px}, "
            "so it was made at another picture size"
        )
    if len(lens.distortion) not in ((0, 4) if lens.fisheye else (0, 4, 5, 8, 12)):
        kind = "fisheye lens has 4" if lens.fisheye else "pinhole lens has 4, 5, 8 or 12"
        raise ValueError(f"it has {len(lens.distortion)} distortion coefficients, and a {kind}")
    return lens


def _ros_matrix(matrix: np.ndarray) -> dict[str, Any]:
    return {"rows": matrix.shape[0], "cols": matrix.shape[1], "data": matrix.ravel().tolist()}


class _Loader(yaml.SafeLoader):
    """Takes OpenCV's tagged matrices; refuses what would let a small file take much memory or hide a value."""

    depth = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            raise ValueError("YAML aliases are not read")
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise ValueError(f"it is nested deeper than the limit of {MAX_DEPTH}")
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            raise ValueError(f"a key stands twice in the block at line {node.start_mark.line + 1}")
        return mapping


_Loader.add_constructor(
    "tag:yaml.org,2002:opencv-matrix", lambda loader, node: dict(loader.construct_pairs(node, deep=True))
)


def _parse_yaml(text: str) -> Any:
    # OpenCV 4's first line is not YAML, and `ros2 topic echo` ends with a separator.
    text = re.sub(r"\A%YAML.*|\n---\Z", "", text)
    return yaml.load(text.expandtabs(2), _Loader)


def _parse_xml(text: str) -> dict[str, Any]:
    if "<!DOCTYPE" in text:
        raise ValueError("OpenCV's XML has no DOCTYPE")
    fields = {node.tag: node.findtext("data", node.text or "").split() for node in ElementTree.fromstring(text)}
    return {key: words[0] if len(words) == 1 else words for key, words in fields.items()}


def _lens_from(document: Any) -> Lens:
    if not isinstance(document, dict):
        raise ValueError("it holds no keys")
    if "cam1" in document:
        raise ValueError("it describes several cameras; keep only the robot's, as cam0")
    document = document.get("cam0", document)
    fields = {str(key).lower().replace("_", ""): value for key, value in dict(document).items()}
    if str(fields.get("cameramodel", "pinhole")).lower() != "pinhole":
        raise ValueError(f"the camera model '{fields['cameramodel']}' is not supported; use pinhole")
    fx_px, fy_px, cx_px, cy_px = _intrinsics(fields)
    distortion = _numbers(fields, _DISTORTION_KEYS, "distortion_coefficients")
    fisheye = _is_fisheye(fields, len(distortion))
    while len(distortion) > (4 if fisheye else 12) and distortion[-1] == 0:  # tools pad with zeros
        distortion.pop()
    width_px, height_px = _size(fields)
    mode = fields.get("cameramode") or {}
    return checked(Lens(width_px, height_px, fx_px, fy_px, cx_px, cy_px, tuple(distortion), fisheye, dict(mode)))


def _numbers(fields: dict[str, Any], keys: tuple[str, ...], name: str, count: int | None = None) -> list[float]:
    value = next((fields[key] for key in keys if key in fields), None)
    if value is None:
        raise ValueError(f"it has no {name}")
    try:
        numbers = np.array(value.get("data") if isinstance(value, dict) else value, np.float64).ravel()
    except (ValueError, TypeError):
        numbers = np.array([np.nan])
    if not np.isfinite(numbers).all() or count not in (None, len(numbers)):
        raise ValueError(f"{name} must be a number" if count == 1 else f"{name} must hold {count or 'only'} numbers")
    return numbers.tolist()


def _intrinsics(fields: dict[str, Any]) -> list[float]:
    if "intrinsics" in fields:
        return _numbers(fields, ("intrinsics",), "intrinsics", 4)
    fx_px, skew, cx_px, zero, fy_px, cy_px, *last_row = _numbers(fields, _MATRIX_KEYS, "camera_matrix", 9)
    if [zero, *last_row] != [0, 0, 0, 1] or abs(skew) > 0.005 * abs(fx_px):
        raise ValueError("camera_matrix must be [fx, 0, cx, 0, fy, cy, 0, 0, 1]")
    return [fx_px, fy_px, cx_px, cy_px]


def _size(fields: dict[str, Any]) -> tuple[int, int]:
    pair_keys = ("resolution", "imagesize", "cameraresolution", "dim")
    if any(key in fields for key in pair_keys):
        width, height = _numbers(fields, pair_keys, "the picture size", 2)
    else:
        (width,) = _numbers(fields, ("imagewidth", "width"), "image_width", 1)
        (height,) = _numbers(fields, ("imageheight", "height"), "image_height", 1)
    return int(width), int(height)


def _is_fisheye(fields: dict[str, Any], coefficient_count: int) -> bool:
    if "fisheyemodel" in fields:  # OpenCV's calibration tutorial
        return str(fields["fisheyemodel"]).lower() in ("1", "true")
    model = str(fields.get("distortionmodel") or "").lower()
    if model not in _FISHEYE_MODELS | _PINHOLE_MODELS:
        raise ValueError(f"the distortion model '{model}' is not supported")
    if not model and coefficient_count == 4:
        raise ValueError(
            "4 distortion coefficients fit both kinds of lens; add distortion_model: equidistant or plumb_bob"
        )
    return model in _FISHEYE_MODELS
