"""Two models or settings over a folder of runs: has anything got worse?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from natsort import natsorted

from robot_vision.bench.faults import Fault, inject
from robot_vision.bench.replay import Player
from robot_vision.bench.rig import Rig, read_rig
from robot_vision.bench.scoring import Approach, Score, Scorer
from robot_vision.bench.shots import Footage, Playback
from robot_vision.bench.truth import read_truth
from robot_vision.errors import InputError
from robot_vision.frames.images import find_images
from robot_vision.frames.sources import VIDEO_SUFFIXES
from robot_vision.guidance.decision import Decision
from robot_vision.guidance.setup import Setup
from robot_vision.guidance.setup_files import load_setup
from robot_vision.recording.folder import find_runs, run_name

# Smaller changes than these come with any retraining.
FIRST_SIGHT_SHARE = 0.15
RANGE_ERROR = 0.02
STOP_MARGIN_MM = 100
CHANGED_SHARE = 0.02  # of frames, where there is no truth
_OUTCOMES_BY_MERIT = ("missed", "misnamed", "unnamed", "named")


@dataclass(frozen=True)
class Case:
    name: str
    source: Path
    truth: Path | None
    rig: Path | None


@dataclass(frozen=True)
class Side:
    setup: Setup
    own_settings: bool

    @staticmethod
    def load(config: Path | None, model: Path | None) -> "Side":
        return Side(load_setup(config, model), config is not None)


@dataclass(frozen=True)
class Comparison:
    name: str
    frames: int
    changed_frames: int  # with another state, hint or name for the nearest obstacle
    baseline: Score | None
    candidate: Score | None

    @property
    def regressions(self) -> list[str]:
        if self.baseline and self.candidate:
            return list(_regressions(self.baseline, self.candidate))
        if self.changed_frames > CHANGED_SHARE * self.frames:
            return [f"{self.changed_frames} of {self.frames} decisions changed, and no truth table says for the better"]
        return []

    def to_json(self) -> dict[str, Any]:
        return {
            "run": self.name,
            "frames": self.frames,
            "changed_frames": self.changed_frames,
            "regressions": self.regressions,
            "baseline": self.baseline and self.baseline.to_json(),
            "candidate": self.candidate and self.candidate.to_json(),
        }


def find_cases(folder: Path) -> list[Case]:
    """Each video, recorded run or folder of pictures, in the folder itself and one level down."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    below = [case for path in _visible(folder) if path.is_dir() for case in _cases_in(path, folder)]
    # A stray picture beside the runs is not one of them.
    cases = [case for case in _cases_in(folder, folder) if case.source != folder or case.truth or not below] + below
    if not cases:
        raise InputError(f"{folder} holds no videos, recordings or folders of pictures")
    return cases


def _visible(folder: Path) -> list[Path]:
    return natsorted(path for path in folder.iterdir() if not path.name.startswith("."))


def _cases_in(folder: Path, top: Path) -> list[Case]:
    files = {path.name.lower(): path for path in _visible(folder)}
    sources = [path for path in files.values() if path.suffix.lower() in VIDEO_SUFFIXES]
    sources += [folder / run_name(segments[0]) for segments in find_runs(folder).values()]
    if not sources and find_images(folder):
        sources = [folder]
    shared_truth = files.get("truth.csv")
    if shared_truth and len(sources) != 1:
        raise InputError(
            f"{shared_truth} needs exactly one run beside it, and has {len(sources)}; for several, use NAME.truth.csv"
        )
    cases = []
    for source in sources:
        name = (folder if len(sources) == 1 and folder != top else source).relative_to(top).as_posix()
        truth = files.get(f"{source.stem.lower()}.truth.csv", shared_truth)
        cases.append(Case(name, source, truth, files.get("rig.json")))
    return cases


def compare(
    case: Case, baseline: Side, candidate: Side, speed_mm_s: float | None = None, faults: Sequence[Fault] = ()
) -> Comparison:
    """Both sides see the very same frames, decoded once. `speed_mm_s` is for footage that gives none."""
    rig = read_rig(case.rig) if case.rig else Rig()
    footage = Footage(case.source, Playback(speed_mm_s if rig.speed_mm_s is None else rig.speed_mm_s))
    if footage.run:
        footage = Footage(case.source, Playback())
    players = [Player(footage, side.setup, side.own_settings, rig) for side in (baseline, candidate)]
    for player in players:  # neither may start with tracks that the other lacks
        player.is_as_recorded = all(player.is_as_recorded for player in players)
    truths = read_truth(case.truth) if case.truth else None
    scorers = [Scorer(truths, player.setup.settings.robot) for player in players] if truths else []
    frames = changed = 0
    for shot in inject(footage, faults, footage.first_s):
        decisions = [player.play(shot).decision for player in players]
        for scorer, decision in zip(scorers, decisions, strict=False):
            scorer.add(decision)
        frames += 1
        changed += _gist(decisions[0]) != _gist(decisions[1])
    before, after = [scorer.score() for scorer in scorers] or (None, None)
    return Comparison(case.name, frames, changed, before, after)


def _gist(decision: Decision) -> object:
    return decision.state, decision.hint, [obstacle.label for obstacle in decision.obstacles[:1]]


def _regressions(before: Score, after: Score) -> Iterator[str]:
    if after.clear_past_obstacle > before.clear_past_obstacle:
        yield f"frames clear past an obstacle: {before.clear_past_obstacle} -> {after.clear_past_obstacle}"
    if after.needless_stops > before.needless_stops:
        yield f"needless stops: {before.needless_stops} -> {after.needless_stops}"
    if after.wrong_insulator > before.wrong_insulator + max(0.1 * after.frames, 1):
        yield f"frames wrong about the insulator: {before.wrong_insulator} -> {after.wrong_insulator}"
    for old, new in zip(before.approaches, after.approaches, strict=True):
        yield from (f"{old.label} from frame {old.first_frame}: {change}" for change in _worse(old, new))


def _worse(old: Approach, new: Approach) -> Iterator[str]:
    if _OUTCOMES_BY_MERIT.index(new.outcome) < _OUTCOMES_BY_MERIT.index(old.outcome):
        yield f"{old.outcome} -> {new.outcome}"
    if old.first_sight_mm and new.first_sight_mm and new.first_sight_mm < (1 - FIRST_SIGHT_SHARE) * old.first_sight_mm:
        yield f"first sight {old.first_sight_mm} -> {new.first_sight_mm} mm"
    if old.range_error is not None and (new.range_error or 0) > old.range_error + RANGE_ERROR:
        yield f"range error {old.range_error:.1%} -> {new.range_error:.1%}"
    was_mm, now_mm = old.stop_margin_mm, new.stop_margin_mm
    if now_mm is not None and (
        now_mm < 0 <= (was_mm or 0) or (was_mm is not None and now_mm < was_mm - STOP_MARGIN_MM)
    ):
        yield f"stop margin {'-' if was_mm is None else was_mm} -> {now_mm} mm"
