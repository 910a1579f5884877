"""`robot-vision train`"""

from pathlib import Path
from typing import Annotated

import typer

from robot_vision.cli.options import JsonOption


def command(
    dataset: Annotated[Path, typer.Argument()],
    output: Annotated[Path, typer.Option()],
    recipe: str = "",
    as_json: JsonOption = False,
) -> None:
    """Train a model."""
    from robot_vision.cli.output import print_json, with_progress
    from robot_vision.models.model_file import load_model, save_model
    from robot_vision.training.datasets import open_dataset
    from robot_vision.training.job import Job
    from robot_vision.training.train import teach_parts

    job = Job(open_dataset(dataset), recipe, load_model(), progress=with_progress)
    parts = teach_parts(job)
    save_model(job.base.with_parts(**parts), output)
    print_json({name: dict(part.provenance) for name, part in parts.items()})
