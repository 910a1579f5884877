import json
import struct
from fractions import Fraction

import av
import numpy as np
import pytest

from robot_vision.errors import InputError
from robot_vision.frames.frame import Frame
from robot_vision.frames.sources import open_source
from robot_vision.frames.video_writer import video_writer, write_video

UNEVEN_S = [0, 0.03, 0.1, 0.5, 0.52, 1.0]


def picture(number):
    """Stripes spell its number in binary, and a white corner tells which way is up."""
    pixels = np.zeros((48, 64, 3), np.uint8)
    pixels[32:] = 255 * np.unpackbits(np.uint8(number)).repeat(8)[:, None]
    pixels[:16, :16] = 255
    return pixels


def numbers(frames):
    return [int(np.packbits(frame.pixels[40, 4::8, 0] > 127)[0]) for frame in frames]


def encode(path, count, kind=None, codec="libx264", pixel_format="yuv420p"):
    """With B-frames and short groups, as cameras write it."""
    with av.open(str(path), "w", format=kind) as container:
        stream = container.add_stream(codec, Fraction(20), options={"g": "8", "qmax": "2"})
        stream.codec_context.width, stream.codec_context.height, stream.codec_context.pix_fmt = 64, 48, pixel_format
        container.metadata["title"] = "Zurich"
        for number in range(count):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture(number), "bgr24")))
        container.mux(stream.encode(None))
    return path


def times(source):
    return [frame.time_s for frame in source]


@pytest.mark.parametrize("name", ["Über: 1.MP4", "a.mkv"])
def test_a_varying_frame_rate_survives(tmp_path, name):
    write_video(tmp_path / name, (Frame(picture(i), i, 7 + time_s) for i, time_s in enumerate(UNEVEN_S)))
    assert times(open_source(tmp_path / name)) == pytest.approx(UNEVEN_S, abs=1e-3)
    assert times(open_source(tmp_path / name, fps=2)) == [0, 0.5, 1, 1.5, 2, 2.5]


def test_a_title_in_another_encoding_is_no_obstacle(tmp_path):
    path = encode(tmp_path / "a.avi", 3)
    assert b"Zurich" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"Zurich", "Zürich".encode("cp1252")))
    assert numbers(open_source(path)) == [0, 1, 2]


def test_written_video_suits_a_browser_and_keeps_its_colours(tmp_path):
    with video_writer(tmp_path / "a.mp4") as write:
        write(np.full((47, 63, 3), (200, 90, 20), np.uint8), 0)
        write(np.zeros((20, 20), np.uint8), 0.1)
    with av.open(str(tmp_path / "a.mp4")) as container:
        codec = container.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt, codec.width, codec.height) == ("h264", "yuv420p", 64, 48)
    data = (tmp_path / "a.mp4").read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")
    assert next(iter(open_source(tmp_path / "a.mp4"))).pixels[9, 9] == pytest.approx((200, 90, 20), abs=5)


def test_a_failed_video_leaves_the_old_file(tmp_path):
    (tmp_path / "a.mp4").write_text("old")
    with pytest.raises(InputError, match="no frames"):
        write_video(tmp_path / "a.mp4", [])
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_phone_held_upright_is_turned_upright(tmp_path):
    data = bytearray(encode(tmp_path / "a.mp4", 2).read_bytes())
    matrix = data.index(b"tkhd") + 44
    data[matrix : matrix + 20] = struct.pack(">5i", 0, 1 << 16, 0, -1 << 16, 0)  # a quarter turn clockwise
    (tmp_path / "a.mp4").write_bytes(data)
    pixels = next(iter(open_source(tmp_path / "a.mp4"))).pixels
    assert pixels.shape == (64, 48, 3)
    assert pixels[:14, -14:].min() > 200


@pytest.mark.parametrize("kind", ["mp4", "matroska", "mpegts", "avi", "h264"])
def test_any_part_has_the_numbers_and_times_of_the_whole(tmp_path, kind):
    source = open_source(encode(tmp_path / "misnamed.jpg", 40, kind))
    assert numbers(source) == list(range(40))
    assert times(source) == pytest.approx(np.arange(40) / 20)
    part = list(source.frames_from(1.0))
    assert numbers(part) == [frame.index for frame in part] == list(range(20, 40))
    assert times(part) == times(source)[20:]
    assert list(source.frames_from(5)) == []


def test_motion_jpeg_is_a_video_although_it_starts_as_a_picture(tmp_path):
    assert numbers(open_source(encode(tmp_path / "a.mjpeg", 5, "mjpeg", "mjpeg", "yuvj420p"))) == [0, 1, 2, 3, 4]


def test_joined_files_keep_time_rising(tmp_path):
    path = encode(tmp_path / "a.ts", 10)
    path.write_bytes(path.read_bytes() * 2)
    assert times(open_source(path)) == pytest.approx(np.arange(20) / 20)


@pytest.mark.parametrize("name", ["a.pts", "a.txt", "a.h264.pts", "timestamps.txt"])
@pytest.mark.parametrize("header", ["# timecode format v2", "\ufeff# timestamp format v2"])
def test_raw_video_takes_the_times_beside_it(tmp_path, name, header):
    lines = [header, *(f"{1000 * time_s:.3f}" for time_s in UNEVEN_S), ""]
    (tmp_path / name).write_bytes("\r\n".join(lines).encode())
    assert times(open_source(encode(tmp_path / "a.h264", 6))) == UNEVEN_S


def test_another_videos_timestamps_are_left_alone(tmp_path):
    (tmp_path / "timestamps.txt").write_text("# timecode format v2\n0\n1\n2\n3\n")
    assert times(open_source(encode(tmp_path / "a.h264", 3))) == [0, 0.05, 0.1]


def test_timestamps_cut_by_a_power_failure_go_on_at_their_pace(tmp_path, caplog):
    (tmp_path / "t").write_text("# timecode format v2\n0.000\n200.000\n4")
    assert times(open_source(encode(tmp_path / "a.h264", 4), timestamps=tmp_path / "t")) == [0, 0.2, 0.4, 0.6]
    assert "timestamps end at frame 2" in caplog.text


def test_a_mistake_in_the_timestamps_names_its_line(tmp_path):
    (tmp_path / "a.pts").write_text("# timecode format v2\n0\n50\n40\n90\n")
    with pytest.raises(InputError, match=r"a\.pts, line 4"):
        open_source(encode(tmp_path / "a.h264", 4))


@pytest.mark.parametrize("name", ["a.mkv", "a.ts", "a.h264", "a.avi"])
def test_a_cut_off_video_plays_as_far_as_it_goes(tmp_path, name):
    path = encode(tmp_path / name, 60)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 4 // 5])
    found = numbers(open_source(path))
    assert 20 < len(found) < 60
    assert found[:20] == list(range(20))


def test_what_is_no_video_is_refused(tmp_path):
    video = encode(tmp_path / "a.mp4", 20).read_bytes()
    playlist = b"ffconcat version 1.0\nfile a.mp4\n"
    for name, content in {"cut.mp4": video[:-600], "a.txt": b"text\n" * 500, "b.mp4": playlist, "c.mp4": b""}.items():
        (tmp_path / name).write_bytes(content)
        with pytest.raises(InputError, match=name):
            list(open_source(tmp_path / name))


def test_videos_as_people_record_them(data):
    for name, count in json.loads((data / "formats/expected.json").read_text()).items():
        if count:
            found = times(open_source(data / "formats" / name))
            assert (len(found), found) == (count, sorted(set(found)))
        else:
            with pytest.raises(InputError, match="no frames"):
                list(open_source(data / "formats" / name))
