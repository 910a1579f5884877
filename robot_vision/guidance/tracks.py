"""Things on the wire, kept by their position along it."""

import math
from dataclasses import dataclass, replace

import numpy as np

from robot_vision.guidance.ranging import fit_range
from robot_vision.models.namer import DEAD_END, UNKNOWN
from robot_vision.perception.optics import Optics
from robot_vision.perception.places import Box
from robot_vision.perception.sightings import Sighting, mixed

DAMPER_NOSE_MM = 205.0  # its weight is this much nearer than its clamp
_LOOK_SPACING_MM = 60.0  # looks from one place repeat the same error
_MAX_LOOKS = 48
_MAX_EVIDENCE = 10.0
_NAMED, _SURELY, _DEAD_END_DOUBT = 0.55, 0.7, 0.15
_BEST_VIEW_MM, _CLOSE_MM = 950.0, 1300.0
_FADING = 0.15  # of the older looks' say in the name, with each new viewpoint
_PLAIN = 4.0  # the presence from which a look has its full say in the name
_FAINT = 0.8  # sightings fainter than this do not add up
Looks = tuple[tuple[float, float], ...]  # the lens's position, and the range measured from there


@dataclass(frozen=True, slots=True)
class Moment:
    time_s: float
    position_mm: float
    share: float  # of an independent look: frames in quick succession are much alike
    novelty: float  # of a new viewpoint: looks from one place repeat the same mistake
    odometry: bool
    ever_odometry: bool
    crossing_id: int  # of the track being crossed, which stays as it is; or 0


@dataclass(frozen=True, slots=True)
class Track:
    id: int  # 0 until it is listed
    anchor_mm: float  # position along the line where it first touches the wire
    sigma_mm: float
    evidence: float  # log odds that it is real
    scores: dict[str, float]
    weight: float  # of the frames behind the scores
    wire_goes_on: float
    box: Box
    seen_s: float
    looks: Looks
    farthest_mm: float  # the longest range from which it was seen
    on_wire: bool  # it has been seen to touch our wire
    width_mm: float | None = None  # when its range comes from its size
    was_dead_end: bool = False  # named so from close by, which no later look undoes
    crossed: bool = False
    released: bool = False

    @property
    def label(self) -> str:
        """A wrong name at a dead end drops the robot, so any doubt about one gives `unknown`."""
        best = max(self.scores, key=self.scores.__getitem__)
        doubted = self.wire_goes_on > 0.6 if best == DEAD_END else self.may_be_dead_end
        return UNKNOWN if doubted or self.scores[best] < _NAMED else best

    @property
    def may_be_dead_end(self) -> bool:
        return self.was_dead_end or self.scores.get(DEAD_END, 0) > _DEAD_END_DOUBT

    @property
    def start_mm(self) -> float:
        """Position of its nearest point."""
        return self.anchor_mm - (0 if self.width_mm else nose_mm(self.scores))


def nose_mm(scores: dict[str, float]) -> float:
    """How far the likeliest thing juts toward us from where it touches the wire."""
    return DAMPER_NOSE_MM if max(scores, key=scores.__getitem__) == "damper" else 0


def measured_mm(track: Track | None, sighting: Sighting, optics: Optics) -> float:
    if not (track and track.width_mm):
        return sighting.anchor_mm
    range_mm, last_mm = optics.mount.focal_px * track.width_mm / (sighting.box[2] - sighting.box[0]), track.looks[-1][1]
    return range_mm if sighting.sized else min(max(range_mm, 0.95 * last_mm), last_mm)  # a rough box only nudges it


def _with_look(looks: Looks, position_mm: float, range_mm: float) -> Looks:
    if not looks or abs(position_mm - looks[-1][0]) >= _LOOK_SPACING_MM:
        return (*looks[-_MAX_LOOKS:], (round(position_mm, 1), round(range_mm, 1)))
    then_mm, seen_mm = looks[-1]
    return (*looks[:-1], (then_mm, round(0.6 * seen_mm + 0.4 * (range_mm + position_mm - then_mm), 1)))


def sighted(track: Track | None, sighting: Sighting, optics: Optics, now: Moment) -> Track:
    """A new track, or an old one with this sighting added."""
    range_mm, width_mm = measured_mm(track, sighting, optics), track.width_mm if track else None
    if sighting.sized and not width_mm:
        width_mm = range_mm * (sighting.box[2] - sighting.box[0]) / optics.mount.focal_px
    looks = _with_look(track.looks if track and now.odometry else (), now.position_mm, range_mm)
    range_mm, sigma_mm = fit_range(np.array(looks), float(now.position_mm), optics.width_by_range)
    # A name is surest from about a metre: farther there is no detail, and nearer the fitting outgrows the picture.
    quality = 1 if sighting.sized else min(_BEST_VIEW_MM / max(range_mm, 1), max(range_mm, 1) / _BEST_VIEW_MM) ** 2
    quality *= min(1, sighting.presence / _PLAIN) ** 2
    anchor_mm, box, weight = now.position_mm + range_mm, optics.input_box(sighting.box), quality * now.novelty
    if not track:
        return Track(
            id=0,
            anchor_mm=anchor_mm,
            sigma_mm=sigma_mm,
            evidence=sighting.presence,
            scores=sighting.scores,
            weight=weight,
            wire_goes_on=sighting.wire_goes_on,
            box=box,
            seen_s=now.time_s,
            looks=looks,
            farthest_mm=range_mm,
            on_wire=sighting.on_wire,
            width_mm=width_mm,
        )
    total = weight + track.weight * (1 - _FADING * now.novelty)
    scores = mixed(track.scores, sighting.scores, 1 - weight / total, weight / total)
    return replace(
        track,
        anchor_mm=anchor_mm,
        sigma_mm=sigma_mm,
        evidence=min(track.evidence + now.share * (sighting.presence - _FAINT), _MAX_EVIDENCE),
        scores=scores,
        weight=total,
        wire_goes_on=track.wire_goes_on + weight / total * (sighting.wire_goes_on - track.wire_goes_on),
        box=box,
        seen_s=now.time_s,
        looks=looks,
        farthest_mm=max(track.farthest_mm, range_mm),
        on_wire=track.on_wire or sighting.on_wire,
        width_mm=width_mm,
        was_dead_end=track.was_dead_end or (range_mm < _CLOSE_MM and scores.get(DEAD_END, 0) > _SURELY),
    )


def mismatch(track: Track, sighting: Sighting, optics: Optics, position_mm: float) -> float:
    """The log ratio between the measured range and the one to be expected, given how the last look compared."""
    expected_mm = track.anchor_mm - position_mm
    then_mm, seen_mm = track.looks[-1]
    seen_now_mm = measured_mm(track, sighting, optics)
    return min(abs(math.log(seen_now_mm / max(mm, 1))) for mm in (expected_mm, seen_mm + then_mm - position_mm))
