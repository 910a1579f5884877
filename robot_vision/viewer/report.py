"""One self-contained HTML page that shows what a recorded run saw and decided."""

import base64
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from robot_vision.errors import InputError
from robot_vision.files import replacing
from robot_vision.models.model_file import Model
from robot_vision.recording.reader import RecordedCycle, Run, open_run
from robot_vision.tables import csv_text, write_table
from robot_vision.viewer.fitting_photo import Photographer
from robot_vision.viewer.fitting_table import FittingRow, fitting_row
from robot_vision.viewer.fittings import FittingList
from robot_vision.viewer.moments import Moments
from robot_vision.viewer.page import render_page
from robot_vision.viewer.timeline import BANDS, Timeline

DEFAULT_PICTURES = 300
MOST_PICTURES = 3000  # some 200 MB, about as much as a browser opens

Timed = tuple[RecordedCycle, float]  # with seconds since the run's first frame


@dataclass(frozen=True)
class Report:
    page: Path
    table: Path
    frames: int
    frames_shown: int
    fittings: list[FittingRow]


def write_report(
    recording: Path,
    output: Path | None = None,
    *,
    surface_model: Model | None = None,
    start_s: float = 0.0,
    end_s: float = math.inf,
    max_pictures: int = DEFAULT_PICTURES,
    progress: Callable[[Iterable[Timed]], Iterable[Timed]] = iter,
) -> Report:
    """Write the page, and beside it the fittings as CSV. The default name is the run's, in the current folder."""
    if not 2 <= max_pictures <= MOST_PICTURES:
        raise InputError(f"a report keeps from 2 to {MOST_PICTURES} pictures, not {max_pictures}")
    run = open_run(recording)
    page = output or Path(f"{run.name}.html")
    if page.suffix.lower() not in (".html", ".htm"):  # which also keeps it off a recording or a model
        raise InputError(f"a report's name must end in .html, unlike {page}")
    table = page.with_name(f"{page.stem}-fittings.csv")

    with replacing(page) as scratch, scratch.open("w", encoding="utf-8", errors="replace") as file:
        timeline, moments, met = Timeline(), Moments(max_pictures), FittingList(Photographer(surface_model))
        for cycle, time_s in progress(_stretch(run, start_s, end_s)):
            timeline.add(cycle, time_s)
            moments.add(cycle, time_s)
            met.add(cycle, time_s)
        frames, fittings = timeline.states.total(), met.finish()
        if not frames:
            raise InputError(f"{recording} has no frames from {start_s:g} s to {end_s:g} s")
        rows = [fitting_row(number, fitting, surface_model is not None) for number, fitting in enumerate(fittings, 1)]
        table_bytes = csv_text(FittingRow._fields, rows).encode("utf-8-sig", "replace")
        pieces = render_page(
            "report",
            scripts=("decision", "timeline", "scrubber"),
            run=run,
            timeline=timeline,
            bands=BANDS,
            moments=moments.describe(),
            frames_shown=min(frames, max_pictures),
            fittings=list(zip(rows, fittings, strict=True)),
            withdrawn=met.withdrawn,
            has_conditions=surface_model is not None,
            table_name=table.name,
            table_url="data:text/csv;base64," + base64.b64encode(table_bytes).decode(),
        )
        file.writelines(pieces)
        write_table(table, FittingRow._fields, rows)
    return Report(page, table, frames, min(frames, max_pictures), rows)


def _stretch(run: Run, start_s: float, end_s: float) -> Iterator[Timed]:
    first = next(iter(run), None)
    if first is None:
        return
    zero_s = first.decision.time_s
    for cycle in run.cycles_around(zero_s + start_s):
        time_s = round(cycle.decision.time_s - zero_s, 6)
        if time_s > end_s:
            return
        if time_s >= start_s:
            yield cycle, time_s
