"""`robot-vision classify`"""

from pathlib import Path
from typing import Annotated

import typer

from robot_vision.cli.options import JsonOption, ModelOption


def command(
    paths: Annotated[list[Path], typer.Argument(help="Pictures, or folders to search for them.")],
    model: ModelOption = None,
    as_json: JsonOption = False,
) -> None:
    """Name the fitting that fills each picture."""
    from robot_vision.cli.output import print_json, print_table, with_progress
    from robot_vision.errors import InputError
    from robot_vision.frames.images import find_images
    from robot_vision.models.classifier import Classifier
    from robot_vision.models.model_file import load_model

    files = [file for path in paths for file in (find_images(path, recursive=True) if path.is_dir() else [path])]
    if not files:
        raise InputError(f"no pictures in {', '.join(map(str, paths))}")
    answers = Classifier.of(load_model(model)).classify_files(files)
    rows, unreadable = [], []
    for file, answer in zip(
        files, answers if as_json else with_progress(answers, "Classifying", len(files)), strict=True
    ):
        if isinstance(answer, InputError):
            unreadable.append(str(answer))
        elif as_json:
            print_json({"path": str(file), **vars(answer)})
        else:
            rows.append((file, answer.label, f"{answer.confidence:.0%}"))
    if rows:
        print_table(("Picture", "Label", "Confidence"), rows)
    if unreadable:
        raise InputError("\n".join(unreadable))
