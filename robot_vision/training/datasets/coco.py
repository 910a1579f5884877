"""COCO: one JSON file for all pictures."""

from collections import defaultdict
from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError

from robot_vision.errors import InputError
from robot_vision.text_files import read_text
from robot_vision.training.datasets.dataset import Dataset, LabelledBox, Picture
from robot_vision.training.datasets.files import MAX_INDEX_BYTES, PictureFinder, fitted


class _Entry(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)  # tools write ids as numbers or as text


class _Image(_Entry):
    id: str
    file_name: str
    width: float | None = None
    height: float | None = None
    complete_for: frozenset[str] | None = None
    run: str | None = None


class _Annotation(_Entry):
    image_id: str
    category_id: str
    bbox: tuple[float, float, float, float]
    iscrowd: bool | None = False


class _Category(_Entry):
    id: str
    name: str


class _Coco(_Entry):
    images: list[_Image]
    annotations: list[_Annotation]
    categories: list[_Category]


def read_coco(path: Path) -> Dataset:
    try:
        coco = _Coco.model_validate_json(read_text(path, MAX_INDEX_BYTES))
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "text"
        raise InputError(f"{path} is not a COCO file ({where}: {first['msg']})") from error
    boxes = _boxes_by_image(coco, path)
    folder = path.absolute().parent
    finder = PictureFinder(folder.parent if folder.name.lower() == "annotations" else path.parent)
    pictures, skipped = [], {}
    for image in coco.images:
        try:
            file = finder.find(image.file_name, path)
            inside = fitted(boxes[image.id], file, (image.width or 0, image.height or 0))
            pictures.append(Picture(file, None, inside, image.complete_for, image.run))
        except InputError as error:
            skipped[Path(image.file_name)] = str(error)
    return Dataset(path, "COCO", tuple(pictures), skipped)


def _boxes_by_image(coco: _Coco, path: Path) -> dict[str, list[LabelledBox]]:
    names = {category.id: category.name.strip() for category in coco.categories}
    image_ids = {image.id for image in coco.images}
    if len(image_ids) < len(coco.images) or len(names) < len(coco.categories):
        raise InputError(f"{path} gives the same id to two images or two categories")
    boxes = defaultdict(list)
    for index, annotation in enumerate(coco.annotations):
        if annotation.category_id not in names or annotation.image_id not in image_ids:
            raise InputError(f"{path}: annotation {index} names a category or an image that the file does not list")
        x, y, width, height = annotation.bbox
        box = LabelledBox(names[annotation.category_id], (x, y, x + width, y + height), bool(annotation.iscrowd))
        boxes[annotation.image_id].append(box)
    return boxes
