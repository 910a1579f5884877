"""`robot-vision compare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from robot_vision.cli.options import ConfigOption, JsonOption, ModelOption
from robot_vision.cli.output import print_json, print_table, with_progress
from robot_vision.cli.replay import FaultOption, SpeedOption

if TYPE_CHECKING:
    from robot_vision.bench.compare import Comparison
    from robot_vision.bench.scoring import Score


def command(
    runs: Annotated[Path, typer.Argument(help="A folder of videos, recordings or folders of pictures.")],
    model: ModelOption = None,
    config: ConfigOption = None,
    baseline_model: Annotated[Path | None, typer.Option(help="The model to beat. Default: the bundled one.")] = None,
    baseline_config: Annotated[Path | None, typer.Option(help="The settings to beat. Default: --config.")] = None,
    speed_mm_s: SpeedOption = None,
    fault: FaultOption = None,
    as_json: JsonOption = False,
) -> None:
    """Compare a model or settings with a baseline over many runs. Exits with 1 if anything got worse."""
    from robot_vision.bench.compare import Side, compare, find_cases
    from robot_vision.bench.faults import Fault

    cases = find_cases(runs)
    faults = [Fault.parse(text) for text in fault or ()]
    baseline, candidate = Side.load(baseline_config or config, baseline_model), Side.load(config, model)
    results = [compare(case, baseline, candidate, speed_mm_s, faults) for case in with_progress(cases, "runs")]
    if as_json:
        for result in results:
            print_json(result.to_json())
    else:
        _print_results(results)
        if (baseline.setup.model.id, baseline_config or config) == (candidate.setup.model.id, config):
            print("Both sides had the same model and settings; see --model and --baseline-config.")
    if any(result.regressions for result in results):
        raise typer.Exit(1)


def _print_results(results: list["Comparison"]) -> None:
    print_table(
        ("run", "changed", "named", "missed", "clear past", "needless stops", "verdict"),
        (
            (
                result.name,
                f"{result.changed_frames}/{result.frames}",
                *map(_change, _counts(result.baseline), _counts(result.candidate)),
                "WORSE" if result.regressions else "ok",
            )
            for result in results
        ),
    )
    for result in results:
        for regression in result.regressions:
            print(f"{result.name}: {regression}")
    print(f"Runs that got worse: {sum(bool(result.regressions) for result in results)} of {len(results)}.")


def _counts(score: "Score | None") -> tuple[object, ...]:
    if score is None:
        return ("-",) * 4
    outcomes = [approach.outcome for approach in score.approaches]
    return outcomes.count("named"), outcomes.count("missed"), score.clear_past_obstacle, score.needless_stops


def _change(before: object, after: object) -> str:
    return str(after) if before == after else f"{before} -> {after}"
