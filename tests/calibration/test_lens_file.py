import contextlib
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibration.errors import CalibrationError
from calibration.lens import Lens
from calibration.lens_file import MAX_BYTES, read_lens, write_lens

LENS = Lens(640, 480, 540.5, 510.25, 331.0, 236.0, (-0.25, 0.125, 1e-05, 0.0, 0.5))
KALIBR = """cam0:
  camera_model: pinhole
  distortion_model: equidistant
  distortion_coeffs: [0.1, -0.2, 1e-05, 0]
  intrinsics: [300, 301, 320, 240]
  resolution: [640, 480]
"""


@pytest.fixture
def path(tmp_path):
    write_lens(LENS, tmp_path / "camera.yaml")
    return tmp_path / "camera.yaml"


@pytest.mark.parametrize(
    "changes",
    [{}, {"distortion": (0.1,) * 8}, {"distortion": (0.1,) * 4, "fisheye": True}, {"camera_mode": {"crop": [0, 8]}}],
)
def test_a_written_lens_reads_back(path, changes):
    write_lens(replace(LENS, **changes), path)
    assert read_lens(path) == replace(LENS, **changes)


@pytest.mark.parametrize("ending", ["yml", "xml", "json"])
def test_reads_what_opencv_writes(tmp_path, ending):
    path = tmp_path / f"camera.{ending}"
    storage = cv2.FileStorage(str(path), cv2.FILE_STORAGE_WRITE)
    storage.write("image_width", 640)
    storage.write("image_height", 480)
    storage.write("cameraMatrix", LENS.matrix)
    storage.write("dist_coeffs", np.array([LENS.distortion]))
    storage.release()
    assert read_lens(path) == LENS


def test_reads_kalibr_as_windows_saves_it(path):
    path.write_text(KALIBR, encoding="utf-8-sig", newline="\r\n")
    assert read_lens(path) == Lens(640, 480, 300, 301, 320, 240, (0.1, -0.2, 1e-5, 0), fisheye=True)


@pytest.mark.parametrize(
    ("name", "fx_px"),
    [("files/camchain.yaml", 863.7), ("files/camerav2_410x308.yaml", 322.1), ("opencv_9x6/left_intrinsics.yml", 535.9)],
)
def test_reads_files_from_the_field(data, name, fx_px):
    assert read_lens(data / "calibration" / name).fx_px == pytest.approx(fx_px, abs=0.1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no keys"),
        (KALIBR.replace("[640, 480]", "[1920, 1440]"), "another picture size"),
        (KALIBR.replace("300,", "0,"), "focal lengths"),
        (KALIBR.replace("300,", ".nan,"), "intrinsics"),
        (KALIBR.replace("pinhole", "omni"), "omni"),
        (KALIBR.replace("  distortion_model: equidistant\n", ""), "both kinds"),
        (KALIBR + "  resolution: [600, 450]\n", "twice"),
        (KALIBR + "cam1: {}", "several cameras"),
        ("a: &a [1]\nb: *a", "aliases"),
        ("[" * 5000, "nested"),
        (" " * (MAX_BYTES + 1), "limit"),
    ],
    ids=lambda value: value[:20],
)
def test_an_unusable_file_is_refused_with_its_cause(path, text, cause):
    path.write_text(text)
    with pytest.raises(CalibrationError, match=cause):
        read_lens(path)


@given(st.integers(0, len(KALIBR)), st.integers(0, 12), st.text("[]{}:,-.&*!<\n 019ae", max_size=4))
def test_a_damaged_file_gives_a_working_lens_or_a_refusal(tmp_path_factory, start, length, insert):
    path = tmp_path_factory.getbasetemp() / "damaged.yaml"
    path.write_text(KALIBR[:start] + insert + KALIBR[start + length :])
    with contextlib.suppress(CalibrationError):
        assert np.isfinite(read_lens(path).unproject([(320, 240)])).all()
