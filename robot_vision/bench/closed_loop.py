"""Many simulated approaches and kilometres of bare wire, driven through the serial protocol."""

from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from firmware_bridge.c_controller import CController
from firmware_bridge.controller import ReferenceController
from robot_vision.models.model_file import load_model
from robot_vision.models.namer import DEAD_END, UNKNOWN
from robot_vision.settings.line import DEFAULT_CROSSINGS
from robot_vision.simulation.ride import Outcome, Ride
from robot_vision.simulation.scenes import APPROACH_MM, approach, line

FIRST_SEED = 800_000  # training starts at a million, and tests and tuning stay below this
BARE_RUN_MM = 50_000.0
LABELS = (
    "damper",
    "suspension_clamp",
    DEAD_END,
    "splice",
    "spacer",
    "marker_ball",
    DEAD_END,
    "suspension_clamp",
    "damper",
    UNKNOWN,
)
_RUN_UP_MM = 4300.0  # room to reach full speed before anything is in sight
_model = cache(load_model)


@dataclass(frozen=True)
class Trial:
    seed: int
    label: str | None  # None for bare wire
    model: Path | None = None
    c_client: bool = False

    def run(self) -> Outcome:
        if self.label:
            scene = approach(self.seed, self.label)
            start_mm, end_mm = APPROACH_MM - _RUN_UP_MM, scene.fittings[-1].end_mm + 300
        else:
            scene, start_mm, end_mm = line(self.seed, [("splice", BARE_RUN_MM + 30_000)]), 0, BARE_RUN_MM
        ride = Ride(scene, _model(self.model), start_mm, end_mm, CController if self.c_client else ReferenceController)
        deque(ride, maxlen=0)
        return ride.outcome


def trials(approaches: int, bare_m: float, first_seed: int, model: Path | None, c_client: bool) -> list[Trial]:
    labels = [LABELS[i % len(LABELS)] for i in range(approaches)] + [None] * round(bare_m * 1000 / BARE_RUN_MM)
    return [Trial(first_seed + i, label, model, c_client) for i, label in enumerate(labels)]


def outcomes(planned: list[Trial]) -> Iterator[Outcome]:
    """In order, on all cores."""
    from joblib import Parallel, delayed

    return Parallel(n_jobs=-1, return_as="generator")(delayed(trial.run)() for trial in planned)


def summary(results: list[tuple[Trial, Outcome]]) -> dict[str, Any]:
    approaches = [outcome for trial, outcome in results if trial.label]
    bare = [outcome for trial, outcome in results if not trial.label]
    events = [event for outcome in approaches for event in outcome.events]
    known = [event for event in events if event.truth not in (None, UNKNOWN)]
    stalled = sum(outcome.stalled for outcome in approaches)
    right = sum(event.meeting.crossing == DEFAULT_CROSSINGS[str(event.truth)].crossing for event in known)
    crossed = Counter((event.truth, event.meeting.crossing) for event in events if event.meeting.crossing != "hold")
    bare_s = sum(outcome.time_s for outcome in bare)
    return {
        "approaches": len(approaches),
        "collisions": sum(outcome.collisions for outcome in approaches),
        "dead_ends_given_another_crossing": sum(
            n for (truth, how), n in crossed.items() if truth == DEAD_END and how != "dead_end"
        ),
        "foreign_objects_given_a_crossing": sum(n for (truth, _), n in crossed.items() if truth == UNKNOWN),
        "known_fittings": len(known) + stalled,  # a robot that never reached one has not crossed it
        "known_fittings_crossed_rightly": right,
        "known_fittings_held": sum(event.meeting.crossing == "hold" for event in known),
        "stalled": stalled,
        "stops_for_nothing_near_fittings": sum(event.truth is None for event in events),
        "bare_m": round(sum(outcome.travel_mm for outcome in bare) / 1000),
        "bare_needless_stops": sum(max(outcome.needless_stops, outcome.stalled) for outcome in bare),
        "bare_mean_speed_mm_s": round(sum(outcome.travel_mm for outcome in bare) / bare_s) if bare else None,
        "seeds_with_a_collision": [trial.seed for trial, outcome in results if outcome.collisions],
    }
