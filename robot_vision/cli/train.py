"""`robot-vision train`"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from robot_vision.cli.figures import ClassesOption, print_classes, print_notices, share, split_classes
from robot_vision.cli.options import JsonOption
from robot_vision.training.recipes import RECIPES


class Kernel(StrEnum):
    linear = "linear"
    rbf = "rbf"


def command(
    dataset: Annotated[Path, typer.Argument(help="Class folders, Pascal VOC, COCO, YOLO, or a labelled recording.")],
    output: Annotated[Path, typer.Option(help="The model file to write.")],
    recipe: Annotated[str | None, typer.Option(help=f"{', '.join(RECIPES)}. Default: the best for the data.")] = None,
    base: Annotated[
        Path | None, typer.Option("--base", "--model", help="The model to start from. Default: the bundled one.")
    ] = None,
    add: Annotated[bool, typer.Option("--add", help="Add the pictures to what that model knows.")] = False,
    classes: ClassesOption = "",
    kernel: Annotated[Kernel | None, typer.Option(help="The classifier's. Default: as the recipe chooses.")] = None,
    gamma: Annotated[float | None, typer.Option(min=0.05, max=5, help="Gamma correction before a plain HOG.")] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**31, help="The same seed gives the same model.")] = 0,
    as_json: JsonOption = False,
) -> None:
    """Learn from your own pictures or recordings."""
    from robot_vision.cli.output import print_json, with_progress
    from robot_vision.training.train import train

    summary = train(
        dataset,
        output,
        recipe=recipe,
        base=base,
        add=add,
        classes=split_classes(classes),
        kernel=kernel.value if kernel else None,
        gamma_correction=gamma,
        seed=seed,
        progress=with_progress,
    )
    (print_json if as_json else _print_summary)(summary)
    print_notices(summary)


def _print_summary(summary: dict[str, Any]) -> None:
    for name, part in summary["parts"].items():
        if figures := part.get("cross_validation"):
            print_classes(figures, f"Cross-validated accuracy {share(figures, 'accuracy')}")
        print(f"Trained the {name} ({part['recipe']}): {', '.join(part['classes'])}")
    if summary["carried_over"]:
        print(f"Carried over: {', '.join(summary['carried_over'])}")
    print(f"Wrote {summary['model']}")
