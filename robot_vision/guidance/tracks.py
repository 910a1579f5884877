"""Things on the wire, kept by their position along it."""

import math
from dataclasses import dataclass, replace

import numpy as np

from robot_vision.guidance.ranging import fit_range
from robot_vision.models.namer import DEAD_END, UNKNOWN
from robot_vision.perception.optics import Optics
from robot_vision.perception.places import Box
from robot_vision.perception.sightings import Sighting

DAMPER_NOSE_MM = 205.0  # its weight is this much nearer than its clamp
_LOOK_SPACING_MM = 60.0  # looks from one place repeat the same error
_MAX_LOOKS = 48
_MAX_EVIDENCE = 10.0
_NAMED, _DEAD_END_DOUBT = 0.55, 0.15
_BEST_VIEW_MM = 850.0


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
    looks: tuple[tuple[float, float], ...]  # the lens's position, and the range measured from there
    width_mm: float | None = None  # when its range comes from its size
    crossed: bool = False
    released: bool = False

    @property
    def label(self) -> str:
        """A wrong name at a dead end drops the robot, so any doubt about one gives `unknown`."""
        best = max(self.scores, key=self.scores.__getitem__)
        doubted = self.wire_goes_on > 0.6 if best == DEAD_END else self.scores.get(DEAD_END, 0) > _DEAD_END_DOUBT
        return UNKNOWN if doubted or self.scores[best] < _NAMED else best

    @property
    def start_mm(self) -> float:
        """Position of its nearest point."""
        return self.anchor_mm - (0 if self.width_mm else nose_mm(self.scores))


def nose_mm(scores: dict[str, float]) -> float:
    """How far the likeliest thing juts toward us from where it touches the wire."""
    return DAMPER_NOSE_MM if max(scores, key=scores.__getitem__) == "damper" else 0


def measured_mm(track: Track | None, sighting: Sighting, optics: Optics) -> float:
    if track and track.width_mm and sighting.sized:
        return optics.mount.focal_px * track.width_mm / (sighting.box[2] - sighting.box[0])
    return sighting.anchor_mm


def sighted(
    track: Track | None,
    sighting: Sighting,
    optics: Optics,
    position_mm: float,
    time_s: float,
    share: float,
    odometry: bool,
) -> Track:
    """`share` is how much of an independent look this frame is: frames in quick succession are much alike."""
    range_mm, width_mm = measured_mm(track, sighting, optics), track.width_mm if track else None
    if sighting.sized and not width_mm:
        width_mm = range_mm * (sighting.box[2] - sighting.box[0]) / optics.mount.focal_px
    looks = track.looks[-_MAX_LOOKS:] if track and odometry else ()
    look = (round(position_mm, 1), round(range_mm, 1))
    if looks and abs(position_mm - looks[-1][0]) < _LOOK_SPACING_MM:
        then_mm, seen_mm = looks[-1]
        looks, look = looks[:-1], (then_mm, round(0.6 * seen_mm + 0.4 * (range_mm + position_mm - then_mm), 1))
    looks = (*looks, look)
    range_mm, sigma_mm = fit_range(np.array(looks), float(position_mm), optics.width_by_range)
    # A name is surest from about a metre: farther there is no detail, and nearer the fitting outgrows the picture.
    weight = (
        share * (1 if sighting.sized else min(_BEST_VIEW_MM / max(range_mm, 1), range_mm / _BEST_VIEW_MM) ** 2) + 1e-3
    )
    new = Track(
        0,
        position_mm + range_mm,
        sigma_mm,
        sighting.presence,
        sighting.scores,
        weight,
        sighting.wire_goes_on,
        optics.input_box(sighting.box),
        time_s,
        looks,
        width_mm,
    )
    if not track:
        return new
    total = weight + track.weight * (1 - 0.15 * share)
    fresh = weight / total
    scores = {
        label: (1 - fresh) * track.scores.get(label, 0) + fresh * sighting.scores.get(label, 0)
        for label in track.scores | sighting.scores
    }
    return replace(
        new,
        id=track.id,
        evidence=min(track.evidence + share * sighting.presence, _MAX_EVIDENCE),
        scores=scores,
        weight=total,
        wire_goes_on=track.wire_goes_on + fresh * (sighting.wire_goes_on - track.wire_goes_on),
        crossed=track.crossed,
        released=track.released,
    )


def mismatch(track: Track, sighting: Sighting, optics: Optics, position_mm: float) -> float:
    """The log ratio between the measured range and the one to be expected, given how the last look compared."""
    expected_mm = track.anchor_mm - position_mm
    then_mm, seen_mm = track.looks[-1]
    seen_now_mm = measured_mm(track, sighting, optics)
    return min(abs(math.log(seen_now_mm / max(mm, 1))) for mm in (expected_mm, seen_mm + then_mm - position_mm))
