import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from robot_vision.errors import InputError
from robot_vision.training.datasets import LabelledBox, open_dataset

BOX = LabelledBox("damper", (20, 10, 60, 30))
YOLO = "1 0.2 0.2 0.2 0.2\n"
VOC = """<annotation><filename>{name}</filename><size><width>200</width><height>100</height></size>
<object><name>damper</name><bndbox><xmin>20</xmin><ymin>10</ymin><xmax>60</xmax><ymax>30</ymax></bndbox></object>
</annotation>"""


def coco(name="a.jpg", width=200, height=100, **annotation):
    return json.dumps(
        {
            "images": [{"id": 7, "file_name": name, "width": width, "height": height}],
            "annotations": [{"image_id": 7, "category_id": 3, "bbox": [20, 10, 40, 20], **annotation}],
            "categories": [{"id": 3, "name": "damper"}],
        }
    )


def lay_out(root, files):
    """None stands for a 200x100 picture."""
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            Image.new("RGB", (200, 100)).save(path, "JPEG")
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def windows(text):
    return "\ufeff" + text.replace("\n", "\r\n") + "\r\n\r\n"


LAYOUTS = {
    "coco": {"a.jpg": None, "labels.json": coco(), "notes.json": "{}"},
    "coco, from Windows": {"img/A.JPG": None, "Result.JSON": windows(coco(r"C:\Users\me\img\a.jpg", category_id="3"))},
    "coco, as published": {
        "train2017/a.jpg": None,
        "val2017/a.jpg": b"",
        "annotations/instances_train2017.json": coco(),
        "annotations/instances_val2017.json": coco("other.jpg"),
    },
    "coco, in splits": {"train/a.jpg": None, "train/_annotations.coco.json": coco(), "valid/b.jpg": None},
    "coco, picture shrunk": {"a.jpg": None, "a.json": coco(width=400, height=200, bbox=[40, 20, 80, 40])},
    "voc, side by side": {"a.jpg": None, "a.xml": VOC.format(name="stale name.jpg")},
    "voc, by its filename": {"a.jpg": None, "b.xml": VOC.format(name="a.jpg")},
    "voc, as published": {
        "JPEGImages/a.jpg": None,
        "JPEGImages/b.jpg": None,
        "Annotations/a.xml": VOC.format(name="a.jpg"),
        "Annotations/b.xml": VOC.format(name="b.jpg"),
        "ImageSets/Main/train.txt": windows("a"),
    },
    "voc, with masks": {
        "JPEGImages/a.jpg": None,
        "SegmentationClass/a.png": None,
        "Annotations/a.xml": VOC.format(name="a.jpg"),
    },
    "voc, from Windows": {
        "Mäst 1.JPG": None,
        "Mäst 1.XML": windows('<?xml version="1.0" encoding="utf-8"?>\n' + VOC.replace(">20<", "> 20,0 <")),
    },
    "yolo": {"images/a.jpg": None, "labels/a.txt": YOLO, "data.yaml": "train: images\nnames: [ball, damper]"},
    "yolo, split inside": {
        "images/train/a.jpg": None,
        "images/val/a.jpg": None,
        "labels/train/a.txt": YOLO,
        "labels/val/a.txt": "0 0.5 0.5 0.1 0.1",
        "data.yaml": windows("path: D:\\sets\ntrain: Images\\train\nval: images\\val\nnames:\n  0: ball\n  1: damper"),
    },
    "yolo, split outside": {
        "train/images/a.jpg": None,
        "train/labels/a.txt": YOLO,
        "valid/images/b.jpg": None,
        "data.yaml": "train: ../train/images\nval: ../valid/images\nnames: ['ball', 'damper']",
    },
    "yolo, yaml of any name": {"images/a.jpg": None, "labels/a.txt": YOLO, "line7.yaml": "names: [ball, damper]"},
    "yolo, side by side": {
        "a.jpg": None,
        "A.TXT": windows("1\t0,2\t0,2\t0,2\t0,2"),
        "classes.txt": windows("ball\ndamper"),
    },
    "yolo, commas": {"images/a.jpg": None, "labels/a.txt": "1,0.2,0.2,0.2,0.2", "labels/classes.txt": "ball\ndamper"},
    "yolo, blank name": {"a.jpg": None, "a.txt": YOLO, "classes.txt": "ball\ndamper\n\n"},
    "yolo, outline": {"a.jpg": None, "a.txt": "1 0.1 0.1 0.3 0.1 0.2 0.3", "obj.names": "ball\ndamper"},
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_box(tmp_path, layout):
    dataset = open_dataset(lay_out(tmp_path, LAYOUTS[layout] | {"._a.jpg": b"x", "._a.xml": b"x"}))
    (picture,) = dataset.pictures
    (box,) = picture.boxes
    assert (box.label, box.ignore, dataset.skipped) == (BOX.label, False, {})
    assert box.box == pytest.approx(BOX.box)
    assert dataset.read(picture).shape == (100, 200, 3)


def test_evaluation_takes_the_other_split(tmp_path):
    assert open_dataset(lay_out(tmp_path / "y", LAYOUTS["yolo, split inside"]), "val").classes == ("ball",)
    root = lay_out(tmp_path / "f", {"train/a/1.jpg": None, "Test/b/1.jpg": None})
    assert (open_dataset(root).classes, open_dataset(root, "val").classes) == (("a",), ("b",))


def test_class_folders_with_runs_strays_and_two_spellings(tmp_path):
    files = ["Tension Clamp/1.JPG", "tension_clamp/monday/2.jpg", "Background/3.jpg", "loose.jpg", ".cache/4.jpg"]
    dataset = open_dataset(lay_out(tmp_path, dict.fromkeys(files) | {"classes.txt": "a", "Background/Thumbs.db": b""}))
    assert [(p.label, p.run) for p in dataset.pictures] == [
        ("background", None),
        ("tension_clamp", None),
        ("tension_clamp", "monday"),
    ]
    assert list(dataset.skipped) == [tmp_path / "loose.jpg"]


def test_list_files_as_dir_writes_them(tmp_path):
    lists = {"pos.txt": windows("D:\\signs\\pos\\1.jpg\nD:\\signs\\pos\\9.jpg"), "neg.txt": "neg/1.jpg"}
    dataset = open_dataset(lay_out(tmp_path, {"pos/1.jpg": None, "neg/1.jpg": None, **lists}))
    assert [(p.path.parent.name, p.label) for p in dataset.pictures] == [("pos", "object"), ("neg", "background")]
    assert len(dataset.skipped) == 1


def test_boxes_are_in_the_upright_picture(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    lay_out(tmp_path, {"a.txt": YOLO, "classes.txt": "ball\ndamper"})
    Image.new("RGB", (100, 200)).save(tmp_path / "a.jpg", exif=exif)
    assert open_dataset(tmp_path).pictures[0].boxes[0].box == pytest.approx(BOX.box)


def test_a_bad_label_file_is_skipped_and_never_taken_for_background(tmp_path):
    dataset = open_dataset(lay_out(tmp_path, LAYOUTS["yolo"] | {"images/b.jpg": None, "labels/b.txt": "1 0.2 oops"}))
    assert len(dataset.pictures) == 1
    assert "b.txt, line 1" in dataset.skipped[tmp_path / "images/b.jpg"]


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "no labelled pictures"),
        ({"images/a.jpg": None, "a.json": ""}, "no Pascal VOC, COCO or YOLO labels"),
        ({"a.jpg": None, "a.json": coco("b.jpg")}, "b.jpg, which was not found"),
        ({"a.jpg": None, "a.json": coco(width=100, height=200)}, "drawn on 100x200"),
        ({"a.jpg": None, "a.json": coco(category_id=4)}, "does not list"),
        ({"a.jpg": None, "a.json": coco(bbox=[1, 2, 3])}, "bbox"),
        ({"a.jpg": None, "a.json": coco().encode("utf-16")}, "UTF-8"),
        ({"a.jpg": None, "a.json": coco(), "b.json": coco()}, "several COCO files"),
        ({"x/a.jpg": None, "y/a.jpg": None, "a.json": coco()}, "could be"),
        ({"a.json": '{"images": ' + "[" * 100_000}, "not a COCO file"),
        ({"a.jpg": None, "a.xml": VOC[:-9]}, "not a Pascal VOC file"),
        ({"a.jpg": None, "a.xml": VOC + " " * (2 << 20)}, "limit"),
        ({"a.jpg": None, "a.xml": VOC.replace("damper", "Dämpfer").encode("cp1252")}, "UTF-8"),
        ({"a.jpg": None, "a.xml": f'<!DOCTYPE a [<!ENTITY e0 "x">{LAUGHS}]><annotation>&e10;</annotation>'}, "VOC"),
        ({"images/a.jpg": None, "labels/a.txt": YOLO}, "no class names"),
        (LAYOUTS["yolo"] | {"labels/a.txt": "1 40 20 40 20"}, "from 0 to 1"),
        (LAYOUTS["yolo"] | {"labels/a.txt": "2 0.2 0.2 0.2 0.2"}, "class 2 has no name"),
        (LAYOUTS["yolo"] | {"data.yaml": "names: " + "[" * 999}, "limit"),
    ],
)
def test_unusable_labels_name_the_cause(tmp_path, files, cause):
    with pytest.raises(InputError, match=cause):
        open_dataset(lay_out(tmp_path, files))


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from(
        [("coco", "labels.json"), ("voc, side by side", "a.xml"), ("yolo", "labels/a.txt"), ("yolo", "data.yaml")]
    ),
    st.floats(0, 1),
    st.integers(0, 3),
    st.sampled_from(["nan", "inf", "-", "1e999", "null", "[]", "\n", "0"]) | st.text(max_size=3),
)
def test_a_mangled_file_is_refused_or_gives_boxes_inside_the_picture(tmp_path, target, place, lost, inserted):
    layout, name = target
    text = LAYOUTS[layout][name]
    at = int(place * len(text))
    root = lay_out(tmp_path / layout, LAYOUTS[layout] | {name: text[:at] + inserted + text[at + lost :]})
    with suppress(InputError):
        for box in (box.box for picture in open_dataset(root).pictures for box in picture.boxes):
            assert np.all(np.diff([0, box[0], box[2], 200]) >= 0)
            assert np.all(np.diff([0, box[1], box[3], 100]) >= 0)
