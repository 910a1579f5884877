"""Training a model file: the parts that the data can teach are replaced, and the others carried over."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from robot_vision.errors import InputError
from robot_vision.models.model_file import Model, Part, load_model, save_model
from robot_vision.recording.folder import run_segments
from robot_vision.training.datasets import open_dataset
from robot_vision.training.job import Job, Progress, no_progress
from robot_vision.training.recipes import CAN_ADD, DEFAULT_CLASSIFIER, DEFAULT_DETECTOR, TAKE_GAMMA, find_recipe


def train(
    source: Path,
    output: Path,
    *,
    recipe: str | None = None,
    base: Path | None = None,
    add: bool = False,
    classes: Sequence[str] = (),
    kernel: Literal["linear", "rbf"] | None = None,
    gamma_correction: float | None = None,
    seed: int = 0,
    progress: Progress = no_progress,
) -> dict[str, Any]:
    """Learn from a data set or a labelled recording, write the model, and return a summary as JSON values."""
    _check_output(output)
    old = load_model(base)
    skipped: list[dict[str, str]] = []
    if run_segments(source):
        from robot_vision.training.track_training import teach_from_recording

        if recipe or classes or kernel or gamma_correction:
            raise InputError("a recording teaches the namer, which takes no --recipe, --classes, --kernel or --gamma")
        namer, shown = teach_from_recording(source, old, progress)
        kind, parts = "recording", {"namer": namer}
        details = {"namer": shown}
    else:
        known = [label for part in old.parts.values() for label in part.classes] if add else []
        dataset = open_dataset(source).spelt_as(known)
        job = Job(dataset.only(classes) if classes else dataset, "", old, add, seed, kernel, gamma_correction, progress)
        kind, parts, skipped = dataset.format, _teach(job, recipe), dataset.skipped_json()
        details = {name: dict(part.provenance) for name, part in parts.items()}
    save_model(old.with_parts(**parts), output)
    warnings = [warning for detail in details.values() for warning in detail.pop("warnings", ())]
    return {
        "model": str(output),
        "format": kind,
        "parts": {name: {**details[name], "recipe": new.recipe, "classes": new.classes} for name, new in parts.items()},
        "carried_over": [name for name in old.parts if name not in parts],
        "skipped": skipped,
        "warnings": warnings + ([] if classes else _forgotten(old, parts)),
    }


def _teach(job: Job, recipe: str | None) -> dict[str, Part]:
    defaults = [DEFAULT_CLASSIFIER, DEFAULT_DETECTOR] if job.dataset.has_boxes else [DEFAULT_CLASSIFIER]
    names = [recipe] if recipe else defaults
    recipes = {name: find_recipe(name) for name in names}
    for option, given, able in (("--add", job.add, CAN_ADD), ("--gamma", job.gamma_correction, TAKE_GAMMA)):
        if given and not able.issuperset(names):
            raise InputError(f"{option} works only with --recipe {' or '.join(sorted(able))}")
    parts: dict[str, Part] = {}
    for name, teach in recipes.items():
        parts |= teach(replace(job, recipe=name))
    return parts


def _check_output(output: Path) -> None:
    """Now, not after minutes of training."""
    folder = next(parent for parent in output.absolute().parents if parent.exists())
    if output.is_dir():
        raise InputError(f"{output} is a folder: --output is the path of the model file")
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"cannot write {output}: {folder} is not a folder that you may write to")


def _forgotten(old: Model, parts: dict[str, Part]) -> list[str]:
    return [
        f"the new {name} does not know {', '.join(sorted(lost))}" + "; --add keeps them" * (new.recipe in CAN_ADD)
        for name, new in parts.items()
        if name in old.parts and (lost := set(old.parts[name].classes) - set(new.classes))
    ]
