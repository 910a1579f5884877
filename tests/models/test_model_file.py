import io
import json
import pickle
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from robot_vision.errors import InputError
from robot_vision.models.model_file import BUNDLED_MODEL, Model, Part, load_model, save_model
from robot_vision.models.namer import Namer

MODEL = Model({"classifier": Part("some-recipe", ("a", "ü"), {"w": np.arange(6.0).reshape(2, 3)}, {"k": 1}, {"n": 2})})


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "any.name"
    save_model(MODEL, path)
    return path


def rewritten(source, target, name, content):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for entry in old.namelist():
            new.writestr(entry, content if entry == name else old.read(entry))
    return target


def test_a_model_comes_back_as_it_was_saved(saved):
    model = load_model(saved)
    part = model.parts["classifier"]
    assert (model.id, part.classes, part.options, part.provenance) == (MODEL.id, ("a", "ü"), {"k": 1}, {"n": 2})
    assert part.arrays["w"].tolist() == [[0, 1, 2], [3, 4, 5]]


@given(st.data())
def test_a_damaged_file_is_refused_or_gives_the_same_model(saved, data):
    content = bytearray(saved.read_bytes())
    at = data.draw(st.integers(0, len(content) - 1))
    content[at] ^= data.draw(st.integers(1, 255))
    damaged = saved.with_name("damaged")
    damaged.write_bytes(content[:at] if data.draw(st.booleans()) else content)
    try:
        assert load_model(damaged).id == MODEL.id
    except InputError as error:
        assert "damaged" in str(error)


def test_a_pickle_is_refused_unread(saved, tmp_path):
    class Touch:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    packed = io.BytesIO()
    np.save(packed, np.array([Touch()]), allow_pickle=True)
    for content in (packed.getvalue(), pickle.dumps(Touch())):
        with pytest.raises(InputError):
            load_model(rewritten(saved, tmp_path / "m", "classifier/w.npy", content))
    assert not (tmp_path / "ran").exists()


def test_a_newer_format_is_named(saved, tmp_path):
    manifest = json.dumps({"format": "robot-vision model", "version": 2})
    with pytest.raises(InputError, match="format 2"):
        load_model(rewritten(saved, tmp_path / "m", "manifest.json", manifest))


def test_a_missing_file_or_part_is_an_error(saved, tmp_path):
    with pytest.raises(InputError, match="cannot read"):
        load_model(tmp_path / "absent")
    with pytest.raises(InputError, match="no 'namer' part"):
        load_model(saved).build("namer", Namer.from_part)


def test_weights_that_do_not_fit_their_windows_fail_on_loading():
    part = load_model().parts["namer"]
    arrays = {**part.arrays, "walk.projection": part.arrays["walk.projection"][1:]}
    with pytest.raises(InputError, match="damaged"):
        Model({"namer": Part(part.recipe, part.classes, arrays, part.options)}).build("namer", Namer.from_part)


def test_the_bundled_model_is_whole_and_under_ten_megabytes():
    assert set(load_model().parts) == {"classifier", "detector", "namer"}
    assert BUNDLED_MODEL.stat().st_size < 10e6
