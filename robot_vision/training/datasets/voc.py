"""Pascal VOC: an XML file for each picture."""

from pathlib import Path, PureWindowsPath
from xml.etree import ElementTree

from robot_vision.errors import InputError
from robot_vision.text_files import read_text
from robot_vision.training.datasets.dataset import Dataset, LabelledBox, Picture
from robot_vision.training.datasets.files import (
    MAX_LABEL_BYTES,
    PictureFinder,
    Split,
    files_ending,
    fitted,
    number,
    read_lines,
    split_among,
)


def read_voc(root: Path, split: Split) -> Dataset:
    finder, listed = PictureFinder(root), _listed(root, split)
    pictures, skipped = [], {}
    for path in files_ending(root, ".xml"):
        if listed is None or path.stem.lower() in listed:
            try:
                pictures.append(_read_picture(path, finder))
            except InputError as error:
                skipped[path] = str(error)
    return Dataset(root, "Pascal VOC", tuple(pictures), skipped)


def _listed(root: Path, split: Split) -> set[str] | None:
    lists = {path.stem.lower(): path for path in files_ending(root, ".txt") if path.parent.name.lower() == "main"}
    name = split_among(lists, split)
    return {line.lower() for line in read_lines(lists[name])} if name else None


def _read_picture(path: Path, finder: PictureFinder) -> Picture:
    try:
        tree = ElementTree.fromstring(read_text(path, MAX_LABEL_BYTES).lstrip())
        if tree.tag != "annotation":
            raise ValueError(f"it starts with <{tree.tag}>, not <annotation>")
        width, height = (number(tree.findtext(f"size/{side}") or "0") for side in ("width", "height"))
        boxes = [_read_box(item) for item in tree.findall("object")]
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise InputError(f"{path} is not a Pascal VOC file ({error})") from error
    written = PureWindowsPath((tree.findtext("filename") or path.name).strip())
    try:
        # People rename the two files together, and <filename> goes stale.
        file = finder.find(path.stem + (written.suffix or ".jpg"), path)
    except InputError:
        file = finder.find(str(written), path)
    return Picture(file, boxes=fitted(boxes, file, (width, height)))


def _read_box(item: ElementTree.Element) -> LabelledBox:
    corners = [item.findtext(f"bndbox/{name}") or "" for name in ("xmin", "ymin", "xmax", "ymax")]
    if not all(corners):
        raise ValueError("an <object> lacks a corner of its <bndbox>")
    x0, y0, x1, y1 = map(number, corners)
    difficult = item.findtext("difficult", "").strip().lower() in ("1", "true")
    return LabelledBox(item.findtext("name", "").strip(), (x0, y0, x1, y1), difficult)
