"""`robot-vision evaluate`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from robot_vision.cli.figures import ClassesOption, print_classes, print_notices, share, split_classes
from robot_vision.cli.options import JsonOption
from robot_vision.cli.output import print_json, print_table, with_progress

_MOST_COLUMNS = 10


def command(
    dataset: Annotated[Path, typer.Argument(help="Class folders, Pascal VOC, COCO or YOLO.")],
    model: Annotated[
        list[Path] | None, typer.Option(help="A model file; repeat it to compare. Default: the bundled one.")
    ] = None,
    classes: ClassesOption = "",
    noise: Annotated[bool, typer.Option("--noise", help="Also classify with Gaussian and impulse noise.")] = False,
    report: Annotated[Path | None, typer.Option(help="Write a web page with curves and the worst mistakes.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Measure a model on labelled pictures that it has not seen."""
    from robot_vision.training.evaluation.evaluate import evaluate

    paths: list[Path | None] = [*model] if model else [None]
    results = [
        evaluate(dataset, path, classes=split_classes(classes), noise=noise, progress=with_progress) for path in paths
    ]
    summaries = [result.to_json() for result in results]
    for summary in summaries:
        (print_json if as_json else _print_summary)(summary)
        print_notices(summary)
    if not as_json and (noise or len(summaries) > 1):
        _print_comparison([summary for summary in summaries if "accuracy" in summary])
    if report:
        from robot_vision.training.evaluation.page import write_page

        write_page(results, report)


def _print_summary(summary: dict[str, Any]) -> None:
    if "accuracy" in summary:
        print_classes(summary, f"{summary['model']}: accuracy {share(summary, 'accuracy')}")
        labels = list(summary["classes"])
        if len(labels) <= _MOST_COLUMNS:
            numbers = [str(number) for number in range(1, len(labels) + 1)]
            rows = ((f"{n} {label}", *row) for n, label, row in zip(numbers, labels, summary["confusion"], strict=True))
            print_table(("Truth, taken for:", *numbers), rows)
    if found := summary.get("detection"):
        print_classes(found, f"{summary['model']}: detections")
        print_table(("Class", "AP50"), ((k, share(row, "average_precision")) for k, row in found["classes"].items()))


def _print_comparison(summaries: list[dict[str, Any]]) -> None:
    """Of two classes the first is the positive one, as in the paper. Of more, the mean is shown."""
    rows, title = [], ""
    for summary in summaries:
        for pictures, figures in (("clean", summary), ("noisy", summary.get("noisy"))):
            if figures:
                present = {label: row for label, row in figures["classes"].items() if row["count"]}
                title = min(present) if len(present) == 2 else "the mean class"
                counted = [present[title]] if len(present) == 2 else list(present.values())
                means = (sum(row[key] or 0 for row in counted) / len(counted) for key in ("precision", "recall", "f1"))
                shares = (f"{value:.1%}" for value in (figures["accuracy"], *means))
                rows.append((Path(summary["model"]).name, figures["recipe"], pictures, *shares))
    headings = ("Model", "Recipe", "Pictures", "Accuracy", "Precision", "Recall", "F1")
    print_table(headings, rows, f"Precision, recall and F1 are those of {title}")
