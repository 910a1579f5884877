"""What a recipe is given, and what it gives back."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from robot_vision.models.model_file import Model, Part
from robot_vision.training.datasets import Dataset

Progress = Callable[[Iterable[Any], str, int | None], Iterable[Any]]  # items, description, total -> the same items


def no_progress(items: Iterable[Any], description: str, total: int | None = None) -> Iterable[Any]:
    return items


@dataclass(frozen=True)
class Job:
    dataset: Dataset
    recipe: str
    base: Model = field(default_factory=lambda: Model({}))
    add: bool = False  # keep what the base model's part knows
    seed: int = 0
    kernel: Literal["linear", "rbf"] | None = None  # None leaves it to the recipe
    gamma_correction: float | None = None
    progress: Progress = no_progress


# Returns the parts that it taught, by name. Each part's provenance is shown as the summary of the training.
Recipe = Callable[[Job], Mapping[str, Part]]
