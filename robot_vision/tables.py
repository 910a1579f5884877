"""CSV tables, as people and spreadsheets save them and as spreadsheets open them."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from robot_vision.errors import InputError
from robot_vision.files import replacing
from robot_vision.text_files import read_text

MAX_BYTES = 16 << 20
MAX_ROWS = 250_000
_HEADER_WITHIN_LINES = 50
_SIMPLE = re.compile(r"-?\d{1,15}(\.\d+)?")  # nearly every cell, so worth a short cut
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")  # 1,250: a thousand and more, or one and a quarter?
_NUMBER = r"[+-]?(?:(?:\d+|[1-9]\d{0,2}(?:[G '\u2019]\d{3})+)(?:D\d*)?|D\d+)(?:[eE][+-]?\d+)?"
_NUMBERS = {mark: re.compile(_NUMBER.replace("G", group).replace("D", f"[{mark}]")) for mark, group in (".,", ",.")}
_FLAGS = dict.fromkeys(("1", "1.0", "true", "yes", "y", "x"), True) | dict.fromkeys(
    ("0", "0.0", "false", "no", "n"), False
)


@dataclass(frozen=True)
class _Layout:
    path: Path
    columns: dict[str, int]
    decimal_mark: str | None  # None when the table does not show which it uses


@dataclass(frozen=True, slots=True)
class Row:
    """A cell that is empty, or whose column is absent, reads as "" or None."""

    line: int
    _cells: list[str]
    _layout: _Layout

    def error(self, problem: str) -> InputError:
        return InputError(f"{self._layout.path}, line {self.line}: {problem}")

    def text(self, column: str) -> str:
        place = self._layout.columns.get(column, len(self._cells))
        text = self._cells[place] if place < len(self._cells) else ""
        if "\ufffd" in text:
            raise self.error(f"{column} is not UTF-8 text: save the table as 'CSV UTF-8'")
        return text

    def number(self, column: str) -> float | None:
        """A column such as range_mm may repeat its unit in each cell."""
        text = self.text(column)
        if not text:
            return None
        if _SIMPLE.fullmatch(text) and (self._layout.decimal_mark == "." or "." not in text):
            return float(text)
        bare = _plain(text.lower().removesuffix(column.rpartition("_")[2]) if "_" in column else text)
        if self._layout.decimal_mark is None and _GROUPED.fullmatch(bare):
            raise self.error(f"{column} {text!r} can be read in two ways: write it without a thousands separator")
        for mark in self._layout.decimal_mark or ".,":
            if _NUMBERS[mark].fullmatch(bare):
                number = float(re.sub(rf"[^\de+{mark}-]", "", bare.lower()).replace(mark, "."))
                if math.isfinite(number):
                    return number
        raise self.error(f"{column} must be a number like the others in the table, not {text[:40]!r}")

    def flag(self, column: str) -> bool | None:
        text = self.text(column).lower().replace(",", ".")
        if text and text not in _FLAGS:
            raise self.error(f"{column} must be 1 or 0, not {text[:40]!r}")
        return _FLAGS.get(text)


def read_table(path: Path, required: Sequence[str], aliases: Mapping[str, str] | None = None) -> list[Row]:
    """The rows under the first line that names every required column. `aliases` maps other headings to ours.

    Headings are compared as `identifier` spells them, so "Range (mm)" is range_mm.
    """
    text = read_text(path, MAX_BYTES)

    def headings(cells: list[str]) -> list[str]:
        return [(aliases or {}).get(name, name) for name in map(identifier, cells)]

    for separator in ",;\t|":
        lines = _lines(path, text, separator)
        for line, cells in islice(lines, _HEADER_WITHIN_LINES):
            names = headings(cells)
            if set(required) <= set(names):
                if twice := [name for name in required if names.count(name) > 1]:
                    raise InputError(f"{path}, line {line}: there are two columns for {twice[0]}")
                return _rows(path, names, cells, lines, separator)
    raise InputError(f"{path} needs a header line with these columns: {', '.join(required)}")


def identifier(text: str) -> str:
    """Lower case, with underscores between the words."""
    return "_".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).lower()))


def _lines(path: Path, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    # An open quotation mark swallows every row after it, and so shows by swallowing this last one.
    lines = chain(io.StringIO(text, newline=None), ["\0"])
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    with suppress(csv.Error):
        for row in reader:
            if row == ["\0"]:
                return
            if row and row[-1].endswith("\0"):
                break
            cells = [cell.strip() for cell in row]
            if any(cells):
                yield line, cells
            line = reader.line_num + 1
    raise InputError(f"{path}, line {line}: a quotation mark is left open, or a cell is far too long")


def _rows(
    path: Path, names: list[str], header: list[str], lines: Iterator[tuple[int, list[str]]], separator: str
) -> list[Row]:
    wanted = ((line, cells) for line, cells in lines if cells != header and not _is_remark(cells))
    body = list(islice(wanted, MAX_ROWS + 1))
    if len(body) > MAX_ROWS:
        raise InputError(f"{path} has more than the limit of {MAX_ROWS:,} rows")
    for line, cells in body:
        if any(cells[len(names) :]):
            raise InputError(f"{path}, line {line}: more cells than headings; is there a {separator!r} inside a value?")
    mark = _decimal_mark({cell for _, cells in body for cell in cells if "," in cell or "." in cell}, separator)
    layout = _Layout(path, {name: names.index(name) for name in set(names)}, mark)
    return [Row(line, cells, layout) for line, cells in body]


def _is_remark(cells: list[str]) -> bool:
    return cells[0].startswith("#") and not any(cells[1:])


def _decimal_mark(cells: Iterable[str], separator: str) -> str | None:
    """One number such as 12,5 settles how to read 1,250 in the same table."""
    marks: set[str] = set()
    doubtful = set()
    for cell in map(_plain, cells):
        if grouped := _GROUPED.fullmatch(cell):
            doubtful.add(grouped[1])
        else:
            marks.update(mark for mark in ".," if _NUMBERS[mark].fullmatch(cell))
    if not marks and separator == "," and "," not in doubtful:
        return "."
    return marks.pop() if len(marks) == 1 else None


def _plain(text: str) -> str:
    return " ".join(text.replace("\u2212", "-").split())  # a typeset minus; spaces that do not break


def as_cell(value: object) -> object:
    """Keep a spreadsheet from running text as a formula."""
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return int(value) if isinstance(value, bool) else value


def csv_text(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(as_cell, row) for row in (headings, *rows))
    return text.getvalue()


@contextmanager
def table_writer(path: Path, headings: Sequence[str]) -> Iterator[Callable[[Sequence[object]], object]]:
    """Yield write(row). The file appears whole or not at all, with the mark that makes Excel read it as UTF-8."""
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(as_cell, headings))
        yield lambda row: writer.writerow(map(as_cell, row))


def write_table(path: Path, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with table_writer(path, headings) as write:
        for row in rows:
            write(row)
