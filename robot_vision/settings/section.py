"""What all sections of the settings share."""

from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    # A misspelt key must not fall back to a default.
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
