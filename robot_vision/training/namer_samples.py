"""From views to the samples of each of the namer's machines."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

import cv2
import numpy as np

from robot_vision.features.window_hog import Window, describe_places
from robot_vision.features.windows import MIRROR, UNIT_PX, Planes, X, Y
from robot_vision.models.namer import ASTRAY, BARE, HIDDEN, NOTHING, START, UNKNOWN, WALK_CLASSES
from robot_vision.perception import places as where
from robot_vision.perception.conductor import BEARINGS_RAD, Mount, find_wires
from robot_vision.perception.wedge import Wedge
from robot_vision.training.namer_views import Mark, View
from robot_vision.training.reduced_svm import Samples

WINDOWS = {
    "walk": (Window(8, 10, 4, 0, True), Window(4, 5, 4, 0, True, True), Window(7, 7, 10), Window(5, 5, 30)),
    "name": (Window(8, 12, 4, 0, True), Window(12, 12, 9), Window(10, 10, 28), Window(6, 6, 14, tint=True)),
    "string": (Window(6, 12, 4.5, 5.0), Window(8, 8, 6), Window(6, 6, 22, 3.0)),
    "closeup": (Window(10, 10, 1.7), Window(5, 5, 3.2), Window(5, 5, 1.9, tint=True)),
}
CLASSES = {
    "walk": WALK_CLASSES,
    "name": (NOTHING, UNKNOWN, "damper", "marker_ball", "spacer", "splice", "suspension_clamp", "tension_clamp"),
    "string": (NOTHING, "insulator"),
    "closeup": (NOTHING, "damper", "marker_ball", "suspension_clamp"),
}
_FARTHEST_MM, _COVERS_WITHIN_MM = 3800, 1500
_NO_BOX = np.full(4, np.nan)
Batch = tuple[np.ndarray, np.ndarray, np.ndarray]  # places, labels, values


def vary(rng: np.random.Generator, pixels: np.ndarray) -> np.ndarray:
    """As another camera would have taken it: tone curve, colour, focus, sharpening and noise."""
    level = np.linspace(0, 1, 256) ** math.exp(rng.normal(0, 0.2))
    level += rng.uniform(-0.3, 0.9) * level * (1 - level) * (2 * level - 0.7)
    curve = 255 * (level[:, None] * rng.uniform(0.75, 1.2) * rng.normal(1, 0.04, 3) + rng.uniform(0, 0.5) ** 3)
    pixels = cv2.LUT(pixels, np.clip(curve, 0, 255).astype(np.uint8)[None])
    if rng.random() < 0.3:
        colourful = rng.choice((0, 0.4, 1.3))
        pixels = cv2.transform(pixels, colourful * np.eye(3) + (1 - colourful) * np.array([[0.11, 0.59, 0.3]]))
    if rng.random() < 0.4:
        sharpening = rng.uniform(-0.6, 1.2)
        pixels = cv2.addWeighted(pixels, 1 + sharpening, cv2.GaussianBlur(pixels, (5, 5), 0), -sharpening, 0)
    if rng.random() < 0.12:
        noise = rng.integers(-12, 13, pixels.shape, np.int8) // int(rng.integers(1, 3))
        pixels = cv2.add(pixels, noise, dtype=cv2.CV_8U)
    return pixels


def _jittered(rng: np.random.Generator, wedge: Wedge) -> Wedge:
    """Errors like the wire finder's: each edge off by a fraction of a pixel, now and then by more."""
    wider_px, aside_px = rng.normal(0, (0.35, 0.3)) * rng.choice((1, 2.5), p=(0.8, 0.2))
    cos, sin, back_px = math.cos(wedge.bearing_rad), math.sin(wedge.bearing_rad), wider_px / wedge.taper
    x_px, y_px = wedge.apex_x_px - back_px * cos - aside_px * sin, wedge.apex_y_px - back_px * sin + aside_px * cos
    return Wedge(x_px, y_px, wedge.bearing_rad + rng.normal(0, 0.004), wedge.taper * rng.normal(1, 0.03))


def _misfit(true: Wedge, places: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """At each place: the true reach, how far aside the wire really lies, and how much wider it is."""
    cos, sin = math.cos(true.bearing_rad), math.sin(true.bearing_rad)
    x_px, y_px = places[:, X] - true.apex_x_px, places[:, Y] - true.apex_y_px
    reach_px = np.maximum(x_px * cos + y_px * sin, 0.5)
    aside = (x_px * sin - y_px * cos) / places[:, UNIT_PX] * places[:, MIRROR]
    return reach_px, aside, np.log(2 * true.taper * reach_px / places[:, UNIT_PX])


def _lies_on(wedge: Wedge, true: Wedge, shape: tuple[int, ...], tolerance: float) -> bool:
    _, aside, wider = _misfit(true, where.on_wire(wedge, wedge.border_px(shape) * np.array([0.9, 0.35])))
    return bool(max(abs(aside).max(), abs(wider).max()) < tolerance)


def _reaches_px(rng: np.random.Generator, view: View, wedge: Wedge, shape: tuple[int, ...]) -> np.ndarray:
    width_px = max(2.4, view.focal_px * view.diameter_mm / _FARTHEST_MM)
    border_px = wedge.border_px(shape)
    count = float(where.widths_beyond(wedge, border_px, width_px / (2 * wedge.taper)))
    return where.reach_beyond_px(wedge, border_px, np.arange(rng.uniform(0, 0.6), count, 0.6))


def _inside(places: np.ndarray, box: where.Box) -> np.ndarray:
    x0, y0, x1, y1 = box
    return (x0 < places[:, X]) & (places[:, X] < x1) & (y0 < places[:, Y]) & (places[:, Y] < y1)


def _walk(rng: np.random.Generator, view: View, wedge: Wedge, shape: tuple[int, ...]) -> Batch:
    assert view.wedge
    places = where.on_wire(wedge, _reaches_px(rng, view, wedge, shape))
    reach_px, aside, wider = _misfit(view.wedge, places)
    labels, ahead = np.full(len(places), BARE), np.full(len(places), np.nan)
    for mark in reversed(view.marks):  # the nearer one hides the farther
        to_start, to_end = (
            where.widths_beyond(view.wedge, reach_px, at) for at in (mark.anchor_reach_px, mark.end_reach_px)
        )
        inside = _inside(places, mark.box)
        labels[(to_start < 0) & ((to_end > -0.5) | inside) & ((labels != START) | (to_start > -1.6))] = HIDDEN
        labels[abs(to_start + 0.2) < 1.1] = -1
        labels[abs(to_start + 0.2) < 0.7] = START
        ahead = np.where(abs(to_start) < 1.2, to_start, ahead)
    first = where.widths_beyond(view.wedge, reach_px, view.marks[0].anchor_reach_px) if view.marks else 9 + 0 * reach_px
    on_bare = np.where(first > 0.5, where.MISFIT_GAIN, np.nan)
    chance = np.where(
        abs(first - 0.5) < 2, 0.85, np.where(labels == START, 0.85, np.where(places[:, UNIT_PX] < 12, 0.5, 0.2))
    )
    chance[(labels == HIDDEN) & (first < -2.5)] = 0.25
    keep = rng.random(len(places)) < chance * min(1.0, wedge.taper / 0.06) ** 0.5
    return places[keep], labels[keep], np.column_stack([ahead, aside * on_bare, wider * on_bare])[keep]


def _astray(rng: np.random.Generator, view: View, wedge: Wedge, shape: tuple[int, ...]) -> Batch:
    places = where.on_wire(wedge, rng.permutation(_reaches_px(rng, view, wedge, shape)[:12])[:2])
    if view.wedge:
        _, aside, wider = _misfit(view.wedge, places)
        places = places[np.maximum(abs(aside), abs(wider)) > 0.45]
    return places, np.full(len(places), ASTRAY), np.full((len(places), 3), np.nan)


def naming_places(rng: np.random.Generator, wedge: Wedge, reach_px: float, count: int) -> np.ndarray:
    return where.on_wire(wedge, where.reach_beyond_px(wedge, reach_px, rng.normal(0, 0.4, count)))


def _name(rng: np.random.Generator, view: View, wedge: Wedge, shape: tuple[int, ...]) -> Iterator[Batch]:
    assert view.wedge
    reaches_px = _reaches_px(rng, view, wedge, shape)
    for index, mark in enumerate(view.marks):
        reach_px = wedge.reach_px(*view.wedge.points_px(mark.anchor_reach_px))
        if len(reaches_px) and reaches_px[-1] * 0.9 < reach_px < reaches_px[0] * 1.15:
            places = naming_places(rng, wedge, reach_px, 1 if index else 3)
            ahead = where.widths_beyond(view.wedge, _misfit(view.wedge, places)[0], mark.anchor_reach_px)
            values = np.column_stack([ahead, where.encode_box(places, mark.box)])
            yield places, np.full(len(places), CLASSES["name"].index(mark.label)), values
    places = where.on_wire(wedge, reaches_px)
    true_px, free = _misfit(view.wedge, places)[0], np.ones(len(places), bool)
    for mark in view.marks:
        free &= abs(where.widths_beyond(view.wedge, true_px, mark.anchor_reach_px) + 0.3) > 1.6
    # The hard ones: far places, and those that a nearer fitting's own parts cover.
    chosen = np.flatnonzero(free)[np.argsort(places[free, UNIT_PX] * rng.random(free.sum()))][: 1 if view.marks else 4]
    if view.marks and view.marks[0].range_mm < _COVERS_WITHIN_MM:
        covered = free & _inside(places, view.marks[0].box) & (true_px < view.marks[0].anchor_reach_px)
        chosen = np.union1d(chosen, rng.permutation(np.flatnonzero(covered))[:2])
    places = places[chosen]
    yield places, np.zeros(len(places)), np.full((len(places), 5), np.nan)


def _string(rng: np.random.Generator, view: View, wedge: Wedge, shape: tuple[int, ...]) -> Batch:
    string, range_mm = view.string, np.exp(rng.uniform(math.log(800), math.log(5600), 4))
    label, box = 0, where.clipped(string.box, shape) if string else (0, 0, 0, 0)
    if string and min(box[2] - box[0], box[3] - box[1]) > 0:
        label, range_mm = 1, np.maximum(string.range_mm * np.exp(rng.uniform(-0.25, 0.25, 3)), 750)
        range_mm = range_mm[(range_mm < 6000) & (min(box[2] - box[0], box[3] - box[1]) > 8)]
    places = where.for_string(wedge, range_mm, view.focal_px or 600, (view.diameter_mm or 20) * rng.normal(1, 0.1))
    return (
        places,
        np.full(len(places), label),
        where.encode_box(places, box) if label else np.tile(_NO_BOX, (len(places), 1)),
    )


def _closeup(rng: np.random.Generator, view: View, shape: tuple[int, ...]) -> Iterator[Batch]:
    mark: Mark | None = view.marks[0] if view.marks else None
    box = where.clipped(mark.box, shape) if mark else (0, 0, 1, 1)
    own = where.around(np.array([box]))[0] + (0, 0, 0, 1e-3, 0, 0)
    known = mark is not None and mark.label in CLASSES["closeup"]
    count = 6 if own[UNIT_PX] > 45 and min(box[2] - box[0], box[3] - box[1]) > 25 else 0
    near, spread = np.tile(own, (count, 1)), rng.choice((0.05, 0.13, 0.25), (count, 1))
    near[:, [X, Y]] += rng.normal(0, 1, (count, 2)) * spread * own[UNIT_PX] * 0.8
    near[:, UNIT_PX] *= np.exp(rng.normal(0, 1, count) * spread[:, 0])
    near[:, MIRROR] = rng.choice((-1, 1), count)
    if mark and known:
        yield (
            near,
            np.full(count, CLASSES["closeup"].index(mark.label)),
            where.CLOSEUP_GAIN * where.encode_box(near, box),
        )
    elif count:
        yield near[:2], np.zeros(2), np.tile(_NO_BOX, (2, 1))
    others = np.tile(own, (2 + 4 * (view.focal_px == 0), 1))
    others[:, [X, Y]] = rng.normal((0.5, 0.5), (0.14, 0.25), (len(others), 2)) * shape[1::-1]
    others[:, UNIT_PX] = np.exp(rng.uniform(math.log(50), math.log(450), len(others)))
    apart = np.hypot(*(others[:, :2] - own[:2]).T) > 0.65 * np.maximum(own[UNIT_PX], others[:, UNIT_PX])
    others = others[apart | (abs(np.log(others[:, UNIT_PX] / own[UNIT_PX])) > 0.8)]
    yield others, np.zeros(len(others)), np.tile(_NO_BOX, (len(others), 1))


def _batches(rng: np.random.Generator, view: View, planes: Planes) -> Iterator[tuple[str, Batch]]:
    true, shape = view.wedge, planes.shape
    mount = Mount((shape[1] / 2, shape[0] / 2), view.focal_px or 600)
    if true and view.focal_px and rng.random() < 0.9:
        mount = replace(mount, bearing_rad=true.bearing_rad + rng.normal(0, 0.03), taper=true.taper)
    bearings_rad = rng.choice(BEARINGS_RAD, 2).tolist() + ([true.bearing_rad] if true else [])
    found = [wire.wedge for wire in find_wires(planes, mount, None, bearings_rad)][:3]
    for wedge in found:
        if (true or not view.marks) and not (true and _lies_on(wedge, true, shape, 0.45)):
            yield "walk", _astray(rng, view, wedge, shape)
    if true:
        fitting = [wedge for wedge in found if _lies_on(wedge, true, shape, 0.4)]
        wedge = fitting[0] if fitting and rng.random() < 0.6 else _jittered(rng, true)
        yield "walk", _walk(rng, view, wedge, shape)
        yield from (("name", batch) for batch in _name(rng, view, wedge, shape))
    if true or not view.marks:
        anywhere = Wedge(shape[1] / 2, shape[0] / 2, rng.choice((-1.57, 1.57)), 0.08)
        yield "string", _string(rng, view, _jittered(rng, true or anywhere), shape)
    yield from (("closeup", batch) for batch in _closeup(rng, view, shape))


def samples_of(views: Iterable[View], seed: int) -> dict[str, Samples]:
    rng = np.random.default_rng(seed)
    parts: dict[str, list[Samples]] = {key: [] for key in WINDOWS}
    for view in views:
        planes = Planes.of(vary(rng, view.pixels))
        for key, (places, labels, values) in _batches(rng, view, planes):
            parts[key].append(Samples.of(describe_places(planes, places, WINDOWS[key]), labels, values))
    return {key: Samples.joined(found) for key, found in parts.items() if found}
