"""Changing numbers in the user's settings file, and not one other byte of it."""

import os
import re
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import yaml

from robot_vision.errors import InputError
from robot_vision.files import replacing
from robot_vision.settings.loading import load_settings

Changes = Mapping[str, Mapping[str, float]]  # section, key, value


def write_settings(path: Path, changes: Changes) -> None:
    """The file is replaced only if it then reads as before, but for these values. Otherwise the error shows them."""
    path = path.resolve()
    wanted = load_settings(path).model_dump()
    text = path.read_bytes().decode("utf-8", "surrogateescape")
    try:
        for section, values in changes.items():
            wanted[section] |= values
            for key, value in values.items():
                text = _with_value(text, section, key, str(value).removesuffix(".0"))
        with replacing(path) as scratch:
            scratch.touch(0o600)  # the file may hold the live view's token
            scratch.write_bytes(text.encode("utf-8", "surrogateescape"))
            if load_settings(scratch).model_dump() != wanted:
                raise InputError("an alias shares these values with other keys")
            shutil.copymode(path, scratch)
            with suppress(PermissionError, AttributeError):  # only root can give a file away, and Windows not at all
                os.chown(scratch, path.stat().st_uid, path.stat().st_gid)
    except (InputError, OSError, yaml.YAMLError) as error:
        cause = error.strerror if isinstance(error, OSError) else str(error).splitlines()[0].rpartition(path.name)[2]
        raise InputError(f"{path} is left as it is ({cause}). The result was:\n{as_yaml(changes)}") from error


def as_yaml(changes: Changes) -> str:
    return yaml.safe_dump({section: dict(values) for section, values in changes.items()}, sort_keys=False).rstrip()


def _with_value(text: str, section: str, key: str, value: str) -> str:
    # Nodes know where they stand in the text. Bytes that are not UTF-8 can only be in comments.
    root = yaml.compose(re.sub("[\ud800-\udfff]", "?", text), yaml.BaseLoader)
    newline = "\r\n" if "\r\n" in text else "\n"
    if not isinstance(root, yaml.MappingNode) or (entry := _entry(root, section)) is None:
        if isinstance(root, yaml.MappingNode) and root.flow_style:
            return _added(text, root, f"{section}: {{{key}: {value}}}", newline)
        indent = " " * root.start_mark.column if isinstance(root, yaml.MappingNode) else ""
        ending = newline * (not text.endswith("\n") and bool(text))
        return f"{text}{ending}{indent}{section}:{newline}{indent}  {key}: {value}{newline}"
    name, block = entry
    if not isinstance(block, yaml.MappingNode):  # a heading with nothing under it
        at = _line_end(text, name.end_mark.index)
        return f"{text[:at]}{newline}{' ' * (name.start_mark.column + 2)}{key}: {value}{text[at:]}"
    if (entry := _entry(block, key)) is None:
        return _added(text, block, f"{key}: {value}", newline)
    start, end = entry[1].start_mark.index, entry[1].end_mark.index
    return text[:start] + " " * (start == end) + value + text[end:]


def _entry(mapping: yaml.MappingNode, name: str) -> tuple[yaml.Node, yaml.Node] | None:
    return next((entry for entry in mapping.value if entry[0].value == name), None)


def _added(text: str, mapping: yaml.MappingNode, entry: str, newline: str) -> str:
    if mapping.flow_style:
        at = text.index("{", mapping.start_mark.index) + 1
        return text[:at] + entry + ", " * bool(mapping.value) + text[at:]
    key, value = mapping.value[-1]
    at = _line_end(text, max(key.end_mark.index, value.end_mark.index))
    return f"{text[:at]}{newline}{' ' * key.start_mark.column}{entry}{text[at:]}"


def _line_end(text: str, start: int) -> int:
    return start + len(re.split("[\r\n]", text[start:], maxsplit=1)[0])
