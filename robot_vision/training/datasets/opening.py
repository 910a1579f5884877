"""Telling a data set's format from what its folder holds."""

import re
from pathlib import Path

from robot_vision.errors import InputError
from robot_vision.training.datasets.coco import read_coco
from robot_vision.training.datasets.dataset import Dataset
from robot_vision.training.datasets.files import SPLIT_NAMES, Split, children, files_ending, split_among
from robot_vision.training.datasets.folders import LIST_LABELS, read_class_folders, read_list_files
from robot_vision.training.datasets.voc import read_voc
from robot_vision.training.datasets.yolo import NAME_FILES, read_yolo

_COCO_KEY = re.compile(rb'"(images|annotations|categories|licenses|info)"\s*:\s*[\[{]')


def open_dataset(path: Path, split: Split = "train") -> Dataset:
    """Read the labels of a folder, a COCO file or a YOLO `data.yaml`. `split` chooses where it holds several."""
    if not path.exists():
        raise InputError(f"{path} does not exist")
    dataset = _open_folder(path, split) if path.is_dir() else _open_file(path, split)
    if not dataset.classes:
        expected = "expected a folder for each class, or Pascal VOC, COCO or YOLO labels"
        raise InputError(f"{path} has no labelled pictures: {next(iter(dataset.skipped.values()), expected)}")
    return dataset.spelt_as(())


def _open_file(path: Path, split: Split) -> Dataset:
    if path.suffix.lower() == ".json":
        return read_coco(path)
    if path.suffix.lower() in (".yaml", ".yml"):
        return read_yolo(path, path.parent, split)
    raise InputError(f"{path} is not a data set: give a folder, a COCO .json file or a YOLO .yaml file")


def _open_folder(root: Path, split: Split, yolo_index: Path | None = None) -> Dataset:
    inside = children(root)
    if LIST_LABELS.keys() <= inside.keys():
        return read_list_files(root)
    if coco := _coco_file(root, split):
        return read_coco(coco)
    yolo_index = _yolo_index(root) or yolo_index
    if yolo_index and yolo_index.suffix.lower() in (".yaml", ".yml"):
        return read_yolo(yolo_index, root, split)
    if split_root := _split_folder(root, split):
        return _open_folder(split_root, split, yolo_index)
    if any(b"<annotation" in _start_of(path) for path in files_ending(root, ".xml")[:20]):
        return read_voc(root, split)
    if inside.keys() >= {"images", "labels"}:
        return _open_yolo_folders(root, split, yolo_index)
    # A list of names may lie beside class folders too.
    if yolo_index and any(path != yolo_index for path in files_ending(root, ".txt")):
        return read_yolo(yolo_index, root, split)
    if pictures := inside.get("images") or inside.get("jpegimages"):  # no class is called that
        raise InputError(f"{pictures} has no Pascal VOC, COCO or YOLO labels beside it")
    return read_class_folders(root)


def _open_yolo_folders(root: Path, split: Split, index: Path | None) -> Dataset:
    index = index or _yolo_index(root.absolute().parent)
    if index is None:
        raise InputError(f"{root} has YOLO labels but no class names: add data.yaml or classes.txt")
    pictures = children(root)["images"]
    return read_yolo(index, root, split, _split_folder(pictures, split) or pictures)


def _split_folder(root: Path, split: Split) -> Path | None:
    folders = {name: path for name, path in children(root).items() if path.is_dir()}
    others = folders.keys() - {*SPLIT_NAMES["train"], *SPLIT_NAMES["val"]}
    name = split_among(folders, split) or split_among(folders, "train")
    # Beside many other folders, `train` or `test` is the name of a class.
    return folders[name] if name and len(others) < len(folders) - len(others) else None


def _yolo_index(root: Path) -> Path | None:
    inside = children(root)
    if (labels := inside.get("labels")) and labels.is_dir():
        inside = children(labels) | inside
    yamls = [path for name, path in inside.items() if name.endswith((".yaml", ".yml")) and path.is_file()]
    named = [inside[name] for name in NAME_FILES if name in inside]
    return next(iter(named or [path for path in yamls if b"names" in _start_of(path)]), None)


def _coco_file(root: Path, split: Split) -> Path | None:
    inside = children(root)
    if (annotations := inside.get("annotations")) and annotations.is_dir():
        inside |= children(annotations)
    files = [path for name, path in inside.items() if name.endswith(".json") and path.is_file()]
    files = [path for path in files if _COCO_KEY.search(_start_of(path))]
    for word in ("instances", *SPLIT_NAMES[split]):
        files = [path for path in files if word in path.stem.lower()] or files
    if len(files) > 1:
        raise InputError(f"{root} holds several COCO files; name one: {', '.join(map(str, files[:5]))}")
    return files[0] if files else None


def _start_of(path: Path) -> bytes:
    """Without zero bytes, so that a UTF-16 file is recognised and gets its reader's verdict."""
    with path.open("rb") as file:
        return file.read(4096).replace(b"\0", b"")
