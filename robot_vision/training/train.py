"""Training a model file: the parts that the data can teach are replaced, and the others carried over."""

from dataclasses import replace

from robot_vision.models.model_file import Part
from robot_vision.training.job import Job
from robot_vision.training.recipes import DEFAULT_CLASSIFIER, DEFAULT_DETECTOR, find_recipe


def teach_parts(job: Job) -> dict[str, Part]:
    recipes = [job.recipe] if job.recipe else [DEFAULT_CLASSIFIER] + [DEFAULT_DETECTOR] * job.dataset.has_boxes
    parts: dict[str, Part] = {}
    for recipe in recipes:
        parts |= find_recipe(recipe)(replace(job, recipe=recipe))
    return parts
