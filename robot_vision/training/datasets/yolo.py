"""YOLO: a text file for each picture, with class names in `data.yaml` or `classes.txt`."""

import re
from pathlib import Path, PureWindowsPath

from robot_vision.errors import InputError
from robot_vision.frames.images import find_images
from robot_vision.settings.yaml_tree import YamlTree
from robot_vision.text_files import read_text
from robot_vision.training.datasets.dataset import Dataset, LabelledBox, Picture
from robot_vision.training.datasets.files import (
    MAX_LABEL_BYTES,
    PictureFinder,
    Split,
    children,
    clipped,
    files_ending,
    image_size,
    number,
    read_lines,
    split_among,
)

NAME_FILES = ("data.yaml", "data.yml", "dataset.yaml", "classes.txt", "obj.names", "classes.names")


def read_yolo(index: Path, root: Path, split: Split, folder: Path | None = None) -> Dataset:
    """`index` names the classes, and where the split's pictures are unless `folder` says so."""
    if index.suffix.lower() in (".yaml", ".yml"):
        names, sources = _read_index(index, split)
    else:
        names, sources = dict(enumerate(read_lines(index))), []
    if sources and not folder:
        files = [file for source in sources for file in _pictures_at(source, index)]
    else:
        files = find_images(folder or root, recursive=True)
    labels = {_pairing_key(path): path for path in files_ending(root, ".txt")}
    pictures, skipped = [], {}
    for file in files:
        try:
            # By YOLO's convention, a picture without a label file is background.
            path = labels.get(_pairing_key(file)) or _label_beside(file)
            pictures.append(Picture(file, boxes=_read_boxes(path, names, image_size(file)) if path else ()))
        except InputError as error:
            skipped[file] = str(error)
    return Dataset(root, "YOLO", tuple(pictures), skipped)


def _pairing_key(path: Path) -> tuple[str, ...]:
    parts = (part.lower() for part in (*path.parent.parts, path.stem))
    return tuple(part for part in parts if part not in ("images", "labels"))


def _label_beside(picture: Path) -> Path | None:
    """For pictures that the index names outside its own folder."""
    above, found, below = picture.with_suffix(".txt").as_posix().rpartition("/images/")
    path = Path(f"{above}/labels/{below}" if found else below)
    return path if path.is_file() else None


def _read_index(index: Path, split: Split) -> tuple[dict[int, str], list[str]]:
    content = YamlTree(index).value
    keys = {str(key).lower(): value for key, value in content.items() if value} if isinstance(content, dict) else {}
    names = keys.get("names")
    numbered = dict(enumerate(names)) if isinstance(names, list) else names
    if not isinstance(numbered, dict) or not all(
        str(key).isdecimal() and isinstance(name, str | int) for key, name in numbered.items()
    ):
        raise InputError(f"{index} needs `names`: a list of class names, or class numbers with a name each")
    sources = keys.get(split_among(keys, split) or "train", [])
    sources = sources if isinstance(sources, list) else [sources]
    if not all(isinstance(source, str) for source in sources):
        raise InputError(f"{index}: `{split}` must be a path or a list of paths")
    return {int(key): str(name).strip() for key, name in numbered.items()}, sources


def _pictures_at(written: str, index: Path) -> list[Path]:
    """Exports often carry `../` or another machine's folders in front, so the longest tail that exists is taken."""
    parts = [part for part in PureWindowsPath(written).parts if part != "\\"]
    tails = (_below(index.parent, parts[start:]) for start in range(len(parts)))
    literal = index.parent / PureWindowsPath(written).as_posix()
    # `../train` may truly lie outside; but the exports that write it keep it inside, so that is tried first.
    candidates = (*tails, literal) if parts[:1] == [".."] else (literal, *tails)
    path = next((path for path in candidates if path and path.exists()), None)
    if path is None:
        raise InputError(f"{index} names {written}, which was not found")
    if path.is_dir():
        return find_images(path, recursive=True)
    finder = PictureFinder(index.parent)
    return [finder.find(line, path) for line in read_lines(path)]


def _below(folder: Path, parts: list[str]) -> Path | None:
    """Whatever the letter case, as on Windows."""
    path: Path | None = folder
    for part in parts:
        path = children(path).get(part.lower()) if path and path.is_dir() else None
    return path


def _read_boxes(path: Path, names: dict[int, str], size: tuple[int, int]) -> tuple[LabelledBox, ...]:
    boxes = []
    for line_number, line in enumerate(read_text(path, MAX_LABEL_BYTES).splitlines(), 1):
        line = line.partition("#")[0].strip(" \t;,")
        if not line:
            continue
        try:
            fields = re.split(r",?[\s;]+" if re.search(r"[\s;]", line) else ",", line)
            boxes.append(clipped(_read_box([number(field.strip('"')) for field in fields], names), *size, path, size))
        except ValueError as error:
            raise InputError(f"{path}, line {line_number}: {error}") from error
    return tuple(boxes)


def _read_box(values: list[float], names: dict[int, str]) -> LabelledBox:
    category, *shares = values
    if not category.is_integer() or int(category) not in names:
        raise ValueError(f"class {category:g} has no name")
    if not all(-0.5 <= share <= 1.5 for share in shares):
        raise ValueError("coordinates must be shares of the picture's size, from 0 to 1")
    if len(shares) in (4, 5):  # a fifth is a detector's confidence
        x, y, width, height = shares[:4]
        box = (x - width / 2, y - height / 2, x + width / 2, y + height / 2)
    elif len(shares) >= 6 and len(shares) % 2 == 0:  # an outline, or a turned box
        box = (min(shares[0::2]), min(shares[1::2]), max(shares[0::2]), max(shares[1::2]))
    else:
        raise ValueError("expected a class, then centre x, centre y, width and height")
    return LabelledBox(names[int(category)], box)
