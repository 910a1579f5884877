"""YAML as plain values, with the line of each key and within limits."""

import re
from pathlib import Path
from typing import Any

import yaml

from robot_vision.errors import InputError
from robot_vision.text_files import read_text

MAX_BYTES = 64 << 10
MAX_DEPTH = 16
MAX_VALUES = 5000  # with aliases expanded

Place = tuple[str | int, ...]


class YamlTree:
    """Scalars stay text for the schema to judge, bar whole numbers and null: YAML 1.1 reads 010 as 8 and `no` as 0."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lines: dict[Place, int] = {}
        self._values = 0
        text = read_text(path, MAX_BYTES).replace("\u00a0", " ")  # as pasted from a web page
        try:
            self._check_depth(text)
            root = yaml.compose(text, yaml.BaseLoader)
        except yaml.MarkedYAMLError as error:
            raise self._syntax_error(error) from error
        except yaml.reader.ReaderError as error:
            line = text.count("\n", 0, error.position) + 1
            raise self._error(line, f"remove the control character U+{error.character:04X}") from error
        self.value = None if root is None else self._build(root, ())

    def line_of(self, place: Place) -> int:
        """The line of that key, or of the nearest one above it that the file has."""
        while place and place not in self._lines:
            place = place[:-1]
        return self._lines.get(place, 1)

    def _error(self, line: int, problem: str) -> InputError:
        return InputError(f"{self._path}, line {line}: {problem}")

    def _syntax_error(self, error: yaml.MarkedYAMLError) -> InputError:
        problem = ", ".join(filter(None, (error.context, error.problem)))
        if "'\\t'" in problem:
            problem = "use spaces here, not tabs"
        elif "mapping values" in problem or "block mapping" in problem:
            problem += "; check the indentation, and that a space follows each colon, here and on the line above"
        # For an unclosed quote or a missing colon, the cause is where the construct began.
        mark = error.context_mark if "while scanning a" in problem else error.problem_mark
        return self._error(mark.line + 1 if mark else 1, problem)

    def _check_depth(self, text: str) -> None:
        depth = 0
        for event in yaml.parse(text, yaml.BaseLoader):  # the parser does not recurse; the composer does
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH:
                raise self._too_deep(event.start_mark.line + 1 if event.start_mark else 1)

    def _too_deep(self, line: int) -> InputError:
        return self._error(line, f"nested deeper than the limit of {MAX_DEPTH} levels")

    def _build(self, node: yaml.Node, place: Place, depth: int = 0) -> Any:
        line = node.start_mark.line + 1
        self._values += 1
        if self._values > MAX_VALUES:
            raise self._error(line, f"more than the limit of {MAX_VALUES} values, with aliases expanded")
        if depth > MAX_DEPTH:  # through aliases
            raise self._too_deep(line)
        if isinstance(node, yaml.MappingNode):
            return self._build_mapping(node, place, depth + 1)
        if isinstance(node, yaml.SequenceNode):
            return [self._build(item, (*place, index), depth + 1) for index, item in enumerate(node.value)]
        assert isinstance(node, yaml.ScalarNode)
        if "\ufffd" in node.value:
            raise self._error(line, "this is not UTF-8 text: save the file as UTF-8")
        if node.style is None and node.value.lower() in ("", "~", "null"):
            return None
        return int(node.value) if node.style is None and re.fullmatch(r"[+-]?\d{1,18}", node.value) else node.value

    def _build_mapping(self, node: yaml.MappingNode, place: Place, depth: int) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        lines: dict[Place, int] = {}
        for key_node, value_node in node.value:
            key, line = key_node.value, key_node.start_mark.line + 1
            if not isinstance(key, str):
                raise self._error(line, "a key must be a plain name")
            if key in mapping:
                raise self._error(line, f"{key} is already set on line {lines[*place, key]}")
            lines[*place, key] = line
            mapping[key] = self._build(value_node, place if key == "<<" else (*place, key), depth)
        self._lines |= lines
        merged = mapping.pop("<<", {})
        if not isinstance(merged, dict):
            raise self._error(lines[*place, "<<"], "<< takes one alias of a section")
        return merged | mapping
