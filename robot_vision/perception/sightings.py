"""Naming the places where the walk suspects something."""

import math
from dataclasses import dataclass, replace

import numpy as np

from robot_vision.features.colour import ball_colour_share
from robot_vision.features.window_hog import describe_places
from robot_vision.features.windows import Planes
from robot_vision.models.namer import DEAD_END, UNKNOWN, Namer
from robot_vision.perception import places
from robot_vision.perception.closeup import MIN_SIZE_PX, USUAL_WIDTH_MM, find_closeup
from robot_vision.perception.optics import Optics
from robot_vision.perception.places import Box
from robot_vision.perception.walk import Walk

_MAX_SUSPECTS = 3
_FAINTEST, _MAX_LOG_ODDS = 0.3, 5.0
_BALL_COLOUR_SHARE = 0.45
_CLOSEUP_SHARE = 0.8  # of the name; the rest is enough to keep a doubt about a dead end


@dataclass(frozen=True, slots=True)
class Sighting:
    anchor_mm: float  # range of the place where it first touches the wire
    presence: float  # log odds that something is there
    scores: dict[str, float]  # label to probability
    box: Box  # in working pixels
    wire_goes_on: float = 0.0  # probability that bare wire was seen behind it
    on_wire: bool = True  # false when it was found by its shape alone
    sized: bool = False  # the box is exact enough to measure growth by


def log_odds(probability: float) -> float:
    return min(max(math.log((probability + 1e-6) / (1 + 1e-6 - probability)), -_MAX_LOG_ODDS), _MAX_LOG_ODDS)


def name_suspects(planes: Planes, walk: Walk, optics: Optics, namer: Namer) -> list[Sighting]:
    """Nearest first. The walk and the namer each have a say in whether a thing is there at all."""
    suspects, wedge = walk.suspects(), walk.wedge
    if not suspects:
        return []
    if len(suspects) > _MAX_SUSPECTS:  # faint doubts must not crowd out a sure one
        suspects = sorted(sorted(suspects, key=lambda suspect: suspect[1] < 0.7)[:_MAX_SUSPECTS], reverse=True)
    where = places.on_wire(wedge, np.array([reach_px for reach_px, _ in suspects]))
    features = describe_places(planes, where, namer.name.windows)
    probabilities, values = namer.name.judge_features(features)
    taught = namer.taught.judge_features(features)[0].tolist() if namer.taught else None
    boxes, sightings = places.decode_boxes(where, values[:, 1:]).tolist(), list[Sighting]()
    for index, (reach_px, not_bare) in enumerate(suspects):
        nothing, *named = probabilities[index].tolist()
        # A wire that is plainly not bare is an obstacle, even if the namer sees nothing to name.
        presence = max(log_odds(not_bare) + log_odds(1 - nothing), -1 if sightings else log_odds(not_bare) - 3) / 2
        if presence <= _FAINTEST:
            continue
        scores = dict(zip(namer.name.classes[1:], named, strict=True))
        scores[UNKNOWN] += nothing
        if namer.taught and taught:
            scores = _with_taught(scores, dict(zip(namer.taught.classes[1:], taught[index][1:], strict=True)))
        ahead = min(max(float(values[index, 0]), -1), 1) * (1 - nothing) * 0.7
        reach_px *= math.exp(-2 * wedge.taper * ahead)
        range_mm = optics.range_mm(wedge, reach_px)
        if sightings and range_mm < 1.12 * sightings[-1].anchor_mm:
            continue  # two steps saw the same thing
        behind = [bare for at_px, bare in zip(walk.reaches_px, walk.bare, strict=True) if at_px < reach_px * 0.6]
        goes_on = sum(behind) / (len(behind) + 1)
        sightings.append(Sighting(range_mm, presence, scores, tuple(boxes[index]), goes_on))
    return sightings


def mixed(scores: dict[str, float], other: dict[str, float], share: float, other_share: float) -> dict[str, float]:
    return {label: share * scores.get(label, 0) + other_share * other.get(label, 0) for label in scores | other}


def _with_taught(scores: dict[str, float], taught: dict[str, float]) -> dict[str, float]:
    """What the user taught comes first, but it cannot talk a dead end away."""
    result = mixed({**scores, DEAD_END: 0}, taught, 1 - sum(taught.values()), 1 - scores[DEAD_END])
    return {**result, DEAD_END: result[DEAD_END] + scores[DEAD_END]}


def backed_by_colour(sighting: Sighting, pixels: np.ndarray) -> Sighting:
    """Red or orange settles a doubt between a ball and an unknown thing. Other colours prove nothing."""
    scores = sighting.scores
    if not (0.25 < scores.get("marker_ball", 0) < 0.9 and pixels.ndim == 3):
        return sighting
    if ball_colour_share(pixels, sighting.box) < _BALL_COLOUR_SHARE:
        return sighting
    moved = 0.7 * scores[UNKNOWN]
    return replace(
        sighting, scores={**scores, UNKNOWN: scores[UNKNOWN] - moved, "marker_ball": scores["marker_ball"] + moved}
    )


def by_shape(planes: Planes, boxes: np.ndarray, optics: Optics, namer: Namer) -> Sighting | None:
    """A large fitting near one of these boxes, with a range from its usual size."""
    if not (found := find_closeup(planes, namer.closeup, boxes)):
        return None
    scores, box = found
    range_mm = optics.mount.focal_px * USUAL_WIDTH_MM[max(scores, key=scores.__getitem__)] / (box[2] - box[0])
    return Sighting(
        range_mm, _MAX_LOG_ODDS, {**scores, UNKNOWN: 1 - sum(scores.values())}, box, on_wire=False, sized=True
    )


def sized(planes: Planes, sighting: Sighting, optics: Optics, namer: Namer) -> Sighting:
    """Without a calibration, a near fitting's own size says more about its range than the wire does."""
    x0, y0, x1, y1 = sighting.box
    size_px = math.sqrt((x1 - x0) * (y1 - y0))
    if size_px < 0.7 * MIN_SIZE_PX or (
        namer.taught and max(sighting.scores.get(c, 0) for c in namer.taught.classes) > 0.5
    ):
        return sighting
    boxes = np.array([(x0 + x1) / 2, (y0 + y1) / 2] * 2) + size_px / 2 * _TRIES
    if not (found := by_shape(planes, boxes, optics, namer)) or found.box[2] < x0 or found.box[0] > x1:
        return sighting
    scores = mixed(sighting.scores, found.scores, 1 - _CLOSEUP_SHARE, _CLOSEUP_SHARE)
    return replace(found, anchor_mm=sighting.anchor_mm, scores=scores, on_wire=True)


_TRIES = np.array(
    [(-size, down - size, size, down + size) for size, down in ((1, 0), (1.6, 0), (1.6, 1.2), (2.6, 1.5))]
)
