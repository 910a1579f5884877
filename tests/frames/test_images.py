import io
import struct
import zlib

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from robot_vision.errors import InputError
from robot_vision.frames.images import decode_image, find_images, map_ahead, read_image
from robot_vision.frames.sources import open_source

PIXELS = np.random.default_rng(0).integers(0, 256, (30, 40, 3), np.uint8)


@pytest.mark.parametrize("ending", ["png", "bmp", "tif", "ppm", "webp"])
def test_pixels_come_back_exactly_whatever_the_name(tmp_path, ending):
    path = tmp_path / "Größe 图.JPG"
    path.write_bytes(cv2.imencode(f".{ending}", PIXELS)[1])
    assert np.array_equal(read_image(path), PIXELS)


def test_a_large_picture_is_joined_from_its_strips(tmp_path):
    pixels = cv2.resize(PIXELS, (1001, 907))
    cv2.imwrite(str(tmp_path / "a.bmp"), pixels)
    assert np.array_equal(read_image(tmp_path / "a.bmp"), pixels)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("trailer", [b"", b"as some phones add"])
def test_exif_orientation_agrees_with_opencv(tmp_path, orientation, trailer):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(PIXELS).save(tmp_path / "a.jpg", exif=exif, subsampling=0)
    (tmp_path / "a.jpg").write_bytes((tmp_path / "a.jpg").read_bytes() + trailer)
    assert np.abs(read_image(tmp_path / "a.jpg").astype(int) - cv2.imread(str(tmp_path / "a.jpg"))).max() <= 2


@pytest.mark.parametrize("ending", ["png", "tif", "pnm"])
@pytest.mark.parametrize("pixels", [PIXELS, PIXELS[..., 0]], ids=["colour", "grey"])
@pytest.mark.parametrize("scale", [np.uint8(1), np.uint16(257)])
def test_grey_and_16_bits_keep_their_brightness(tmp_path, pixels, scale, ending):
    cv2.imwrite(str(tmp_path / f"a.{ending}"), pixels.astype(scale.dtype) * scale)
    assert np.array_equal(read_image(tmp_path / f"a.{ending}"), np.broadcast_to(np.atleast_3d(pixels), PIXELS.shape))


def test_what_is_transparent_shows_white(tmp_path):
    alpha = np.full((30, 40), 255, np.uint8)
    alpha[:10] = 0
    cv2.imwrite(str(tmp_path / "a.png"), np.dstack([PIXELS, alpha]))
    pixels = read_image(tmp_path / "a.png")
    assert (pixels[:10] == 255).all()
    assert np.array_equal(pixels[10:], PIXELS[10:])


@pytest.mark.parametrize("side_px", [9000, 60_000])
def test_a_huge_picture_is_refused_from_its_header(tmp_path, side_px):
    png = bytearray(cv2.imencode(".png", PIXELS)[1])
    png[16:24] = struct.pack(">II", side_px, side_px)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    (tmp_path / "a.png").write_bytes(png)
    with pytest.raises(InputError, match="70 megapixels"):
        list(open_source(tmp_path / "a.png"))


def test_half_a_jpeg_is_refused_not_filled_with_grey(tmp_path):
    (tmp_path / "a.jpg").write_bytes(cv2.imencode(".jpg", PIXELS)[1][:-400])
    with pytest.raises(InputError, match=r"a\.jpg is damaged or cut off"):
        read_image(tmp_path / "a.jpg")


@pytest.mark.filterwarnings("ignore:::PIL.TiffImagePlugin")
@given(st.sampled_from([".png", ".jpg", ".tif", ".bmp", ".webp"]), st.integers(0, 4000), st.binary(max_size=4))
def test_damage_gives_a_picture_or_a_message(ending, place, junk):
    data = bytearray(cv2.imencode(ending, PIXELS[:8, :8])[1])
    place %= len(data)
    data[place : place + 2] = junk
    try:
        assert decode_image(io.BytesIO(data), "the file").shape[2] == 3
    except InputError as error:
        assert "the file" in str(error)


def test_a_folder_plays_in_natural_order_without_strays(tmp_path):
    names = ["frame1.png", "Frame2.PNG", "frame10.jpeg"]
    for name in [*names, "._frame1.png", "Thumbs.db", "truth.csv", "sub/frame0.png", ".cache/frame0.png"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(cv2.imencode(".png", PIXELS)[1])
    (tmp_path / "sub/loop").symlink_to(tmp_path)
    assert [path.name for path in find_images(tmp_path)] == names
    assert [path.name for path in find_images(tmp_path, recursive=True)] == [*names, "frame0.png"]
    assert [(frame.index, frame.time_s) for frame in open_source(tmp_path)] == [(0, 0), (1, 0.1), (2, 0.2)]
    assert [frame.index for frame in open_source(tmp_path, fps=2).frames_from(0.5)] == [1, 2]


def test_reading_ahead_is_ordered_and_bounded():
    taken = []
    results = map_ahead(str, (taken.append(number) or number for number in range(1000)))
    assert [next(results) for _ in range(3)] == ["0", "1", "2"]
    assert len(taken) < 10
