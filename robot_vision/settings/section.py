"""What all sections of the settings share."""

from pathlib import Path
from typing import Any, Literal, get_origin

from pydantic import BaseModel, ConfigDict, ValidationInfo, field_validator


class Section(BaseModel):
    # A misspelt key must not fall back to a default.
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)

    @field_validator("*", mode="before")
    @classmethod
    def _heading_alone_is_an_empty_section(cls, value: Any, info: ValidationInfo) -> Any:
        is_section = isinstance(cls.model_fields[info.field_name or ""].default, Section | dict)
        return {} if value is None and is_section else value

    @field_validator("*", mode="before")
    @classmethod
    def _choices_in_any_case(cls, value: Any, info: ValidationInfo) -> Any:
        is_choice = get_origin(cls.model_fields[info.field_name or ""].annotation) is Literal
        return value.lower() if is_choice and isinstance(value, str) else value

    @field_validator("*")
    @classmethod
    def _paths_start_at_the_file(cls, value: Any, info: ValidationInfo) -> Any:
        if not isinstance(value, Path) or not info.context:
            return value
        try:
            return info.context["folder"] / value.expanduser()
        except RuntimeError as error:
            raise ValueError(f"{value} starts at the home folder of an unknown user") from error
