"""The result of one check."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    check: str
    result: Literal["ok", "warn", "fail"]  # one `fail` means no-go
    detail: str
    remedy: str = ""
