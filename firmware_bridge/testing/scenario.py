"""Scenario files: what vision says, step by step, and what the controller should then allow."""

from pathlib import Path
from typing import Any, Literal

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from firmware_bridge.errors import BridgeError
from firmware_bridge.layout import layout_of
from firmware_bridge.messages import DecisionMessage, ObstacleEntry, pack

SCENARIO_FOLDER = Path(__file__).parents[1] / "scenarios"
MAX_BYTES = 64 << 10
_NOT_SCRIPTED = ("start_id", "sequence", "controller_id", "picture_ms", "picture_odometry_mm", "frame", "live")
_DEFAULTS = {"calibrated": True, "health": "ok", "valid_ms": 300, "lens_to_wheel_mm": 120}


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Step(_Strict):
    name: str
    seconds: float = Field(ge=0.5, le=3600)
    send: dict[str, Any] | None = None  # None: vision hangs, and the link repeats the last decision
    delay_ms: int = Field(0, ge=0, le=10_000)
    damage_rate: float = Field(0, ge=0, le=1)
    cut: bool = False
    restart: bool = False
    expect: Literal["moving", "stopped", "crossed"] | None = None

    @field_validator("expect", mode="before")
    @classmethod
    def _in_any_case(cls, expect: object) -> object:
        return expect.lower() if isinstance(expect, str) else expect

    @field_validator("send")
    @classmethod
    def _fits_a_message(cls, send: dict[str, Any] | None) -> dict[str, Any] | None:
        for progress in (0, 1) if send is not None else ():
            pack(scripted_message(send or {}, progress))
        return send


class Scenario(_Strict):
    version: Literal[1]
    about: str = ""
    steps: list[Step] = Field(min_length=1)


def scripted_message(send: dict[str, Any], progress: float) -> DecisionMessage:
    """`progress` through the step, from 0 to 1, places the values that are given as [first, last]."""
    return _build(DecisionMessage, _DEFAULTS | send, progress)


def bundled_scenarios() -> list[str]:
    return sorted(path.stem for path in SCENARIO_FOLDER.glob("*.yaml"))


def load_scenario(name: str | Path) -> Scenario:
    """A bundled scenario's name, or a file."""
    path = SCENARIO_FOLDER / f"{name}.yaml" if name in bundled_scenarios() else Path(name)
    if not path.is_file():
        raise BridgeError(f"{name} is neither a file nor a bundled scenario ({', '.join(bundled_scenarios())})")
    if path.stat().st_size > MAX_BYTES:
        raise BridgeError(f"{path} is larger than the limit of {MAX_BYTES >> 10} KiB")
    try:
        return Scenario.model_validate(yaml.load(path.read_text(encoding="utf-8-sig"), _PlainLoader))
    except ValidationError as error:
        raise BridgeError(f"{path}: {'; '.join(map(_explain, error.errors()[:3]))}") from error
    except UnicodeDecodeError as error:
        raise BridgeError(f"{path} is not UTF-8 text") from error
    except (yaml.YAMLError, ValueError) as error:
        raise BridgeError(f"{path} is not usable YAML: {error}") from error
    except RecursionError as error:
        raise BridgeError(f"{path} is nested too deeply") from error


class _PlainLoader(yaml.SafeLoader):
    """Refuses a repeated key, which hides a value, and an alias, which can blow a small file up."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            raise ValueError(f"line {self.peek_event().start_mark.line + 1} has an alias; write the values out")
        return super().compose_node(parent, index)

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            raise ValueError(f"the block at line {node.start_mark.line + 1} repeats a key")
        return mapping


def _explain(problem: Any) -> str:
    place = [f"step {part + 1}" if isinstance(part, int) else part for part in problem["loc"]]
    place = place[1:] if len(place) > 1 else place or ["the file"]
    return f"{', '.join(place)}: {problem['msg'].removeprefix('Value error, ')}"


def _build(record: type, values: Any, progress: float) -> Any:
    names = [field.name for field in layout_of(record).fields if field.name not in _NOT_SCRIPTED]
    if not isinstance(values, dict) or (record is ObstacleEntry and "id" not in values):
        raise ValueError("obstacles must be a list of blocks, each with an id")
    fields = {}
    for name, value in values.items():
        if name not in names:
            raise ValueError(f"unknown key {name}; there are {', '.join(names)}")
        match value:
            case _ if name == "obstacles":
                entries = value if isinstance(value, list) else [None]
                value = tuple(_build(ObstacleEntry, entry, progress) for entry in entries)
            case str():
                value = value.lower()
            case [int(first), int(last)] if max(abs(first), abs(last)) < 1 << 32:
                value = round(first + progress * (last - first))
        fields[name] = value
    return record(**fields)
