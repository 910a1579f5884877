"""Printing for programs and for people."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

Item = TypeVar("Item")


def print_json(record: dict[str, Any]) -> None:
    print(json.dumps(record, allow_nan=False), flush=True)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    table = Table(*(Column(heading, overflow="fold") for heading in headings), title=title, box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*map(str, row))
    # Labels and paths are the user's text, not markup.
    Console(markup=False, emoji=False, highlight=False).print(table)


def with_progress(items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    """Show a bar on standard error, when that is a terminal."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal, redirect_stdout=False) as bar:
        yield from bar.track(items, total=total, description=escape(description))
