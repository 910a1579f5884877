"""Reading the settings file, and explaining its mistakes."""

import re
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_args, get_origin

from pydantic import BaseModel, ValidationError

from robot_vision.errors import InputError
from robot_vision.settings.schema import FORMAT_VERSION, Settings
from robot_vision.settings.yaml_tree import Place, YamlTree

_MOST_MISTAKES = 10


def load_settings(path: Path | None) -> Settings:
    """The settings in a file, or the defaults. Paths in the file start at its folder."""
    if path is None:
        return Settings()
    tree = YamlTree(path)
    values = {} if tree.value is None else tree.value
    if isinstance(values, dict) and values.get("version", FORMAT_VERSION) != FORMAT_VERSION:
        raise InputError(
            f"{path}, line {tree.line_of(('version',))}: version is {values['version']!r}, "
            f"and this release reads version {FORMAT_VERSION}"
        )
    try:
        return Settings.model_validate(values, context={"folder": path.absolute().parent})
    except ValidationError as error:
        mistakes = sorted((tree.line_of(found["loc"]), _explain(found)) for found in error.errors()[:_MOST_MISTAKES])
        raise InputError("\n".join(f"{path}, line {line}: {text}" for line, text in mistakes)) from error


def _explain(mistake: Mapping[str, Any]) -> str:
    key, kind, given = _dotted(mistake["loc"]) or "the file", mistake["type"], mistake["input"]
    if kind == "extra_forbidden":
        return f"unknown key {key}; {_suggest(mistake['loc'])}"
    if kind == "missing":
        return f"{key} is missing"
    if kind == "value_error":
        return f"{key}: {mistake['ctx']['error']}"
    if given is None:
        return f"{key} has no value"
    shown = repr(given)[:60]
    if kind in ("model_type", "dict_type"):
        return f"{key} must hold lines of 'key: value', with a space after the colon, not {shown}"
    if kind in ("float_parsing", "int_parsing"):
        number = "a whole number" if kind == "int_parsing" else "a number with a point for decimals"
        return f"{key} must be {number}, without a unit or thousands separator, not {shown}"
    wanted = "must be a path" if kind == "path_type" else re.sub(r"^\w+ should", "must", mistake["msg"])
    return f"{key} {wanted}, not {shown}"


def _suggest(place: Place) -> str:
    """The same name in another section, or else the nearest name in this one, or else in any."""
    typed = str(place[-1]).lower()
    known = list(_keys(Settings, (), place))
    here = [key for key in known if key[:-1] == place[:-1]]
    for keys, likeness in ((here, 1.0), (known, 1.0), (here, 0.6), (known, 0.7)):
        names = {str(key[-1]): key for key in reversed(keys)}
        if nearest := get_close_matches(typed, names, 1, likeness):
            return f"did you mean {_dotted(names[nearest[0]])}?"
    return f"the keys here are {', '.join(str(key[-1]) for key in here)}"


def _keys(annotation: Any, above: Place, near: Place) -> Iterator[Place]:
    """Every key of the schema. Sections that the user names take their name from the place `near`."""
    if get_origin(annotation) is dict:
        name = near[len(above)] if near[: len(above)] == above and len(near) > len(above) else "LABEL"
        yield from _keys(get_args(annotation)[1], (*above, name), near)
    elif isinstance(annotation, type) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            yield (*above, name)
            yield from _keys(field.annotation, (*above, name), near)
    else:
        for choice in get_args(annotation):
            yield from _keys(choice, above, near)


def _dotted(place: Place) -> str:
    return ".".join(map(str, place))
