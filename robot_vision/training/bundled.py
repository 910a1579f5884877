"""Rebuilding the bundled model: `python -m robot_vision.training.bundled DATA [--part NAME]`."""

import importlib
from pathlib import Path
from typing import Annotated

import typer

from robot_vision.models.model_file import BUNDLED_MODEL, Model, load_model, save_model

TRAINERS = {"classifier": "crops", "detector": "detector", "namer": "namer"}


def rebuild(
    data: Annotated[Path, typer.Argument(exists=True, file_okay=False, help="The data folder.")],
    part: Annotated[list[str] | None, typer.Option(help=f"Only these of: {', '.join(TRAINERS)}.")] = None,
    output: Path = BUNDLED_MODEL,
) -> None:
    if unknown := set(part or ()) - set(TRAINERS):
        raise typer.BadParameter(f"no part is called {unknown.pop()}")
    model = load_model() if part else Model({})
    for name in part or TRAINERS:
        print(f"training the {name}", flush=True)
        trainer = importlib.import_module(f"robot_vision.training.{TRAINERS[name]}")
        model = model.with_parts(**{name: trainer.train_bundled(data)})
    save_model(model, output)
    print(f"wrote {output}")


if __name__ == "__main__":
    typer.run(rebuild)
