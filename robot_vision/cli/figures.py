"""Options and tables that `train` and `evaluate` share."""

import sys
from typing import Annotated, Any

import typer

from robot_vision.cli.output import print_table

ClassesOption = Annotated[str, typer.Option(help="Use only these classes, with commas between.", show_default=False)]


def split_classes(text: str) -> list[str]:
    return [label.strip() for label in text.split(",") if label.strip()]


def share(figures: dict[str, Any], name: str) -> str:
    if figures[name] is None:
        return "-"
    interval = figures.get(f"{name}_interval")
    return f"{figures[name]:.1%}" + (f" ({100 * interval[0]:.0f}-{100 * interval[1]:.0f})" if interval else "")


def print_classes(figures: dict[str, Any], title: str) -> None:
    rows = [
        (label, row["count"], *(share(row, name) for name in ("precision", "recall", "f1")))
        for label, row in figures["classes"].items()
    ]
    print_table(("Class", "Count", "Precision", "Recall", "F1"), rows, title)


def print_notices(summary: dict[str, Any]) -> None:
    for skipped in summary["skipped"]:
        print(f"skipped: {skipped['reason']}", file=sys.stderr)
    for warning in summary["warnings"]:
        print(f"warning: {warning}", file=sys.stderr)
