"""Whole-picture labels: a folder for each class, or the list files `pos.txt` and `neg.txt`."""

from pathlib import Path

from robot_vision.errors import InputError
from robot_vision.frames.images import find_images
from robot_vision.training.datasets.dataset import BACKGROUND, Dataset, Picture
from robot_vision.training.datasets.files import PictureFinder, children, is_hidden, read_lines

LIST_LABELS = {"pos.txt": "object", "neg.txt": BACKGROUND}


def read_class_folders(root: Path) -> Dataset:
    """A folder inside a class's folder is one run."""
    pictures = []
    for folder in sorted(path for path in root.iterdir() if path.is_dir() and not is_hidden(path.name)):
        for path in find_images(folder, recursive=True):
            run = path.relative_to(folder).parts[0] if path.parent != folder else None
            pictures.append(Picture(path, folder.name.strip(), run=run))
    loose = {path: f"{path} is in no class folder" for path in find_images(root)} if pictures else {}
    return Dataset(root, "class folders", tuple(pictures), loose)


def read_list_files(root: Path) -> Dataset:
    finder, inside = PictureFinder(root), children(root)
    pictures, skipped = [], {}
    for name, label in LIST_LABELS.items():
        for line in read_lines(inside[name]):
            try:
                path = root / line if (root / line).is_file() else finder.find(line, inside[name])
                pictures.append(Picture(path, label))
            except InputError as error:
                skipped[Path(line)] = str(error)
    return Dataset(root, "list files", tuple(pictures), skipped)
