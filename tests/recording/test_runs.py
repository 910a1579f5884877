from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mcap.reader import make_reader
from mcap.writer import Writer

from calibration.lens import Lens
from robot_vision.errors import InputError
from robot_vision.frames.frame import Frame
from robot_vision.recording.pictures import PictureEncoder
from robot_vision.recording.reader import open_run
from robot_vision.recording.run_writer import RunWriter
from robot_vision.settings.schema import Settings
from tests.recording.cycles import cycle, frames_in, setup_with


def record(folder, cycles, setup=None):
    with RunWriter(folder, setup or setup_with(segment_s=1), "bench") as writer:
        for each in cycles:
            writer.add(each)
            writer.sync()
    return sorted(folder.glob("*.mcap"))


@pytest.fixture(scope="module")
def segment(tmp_path_factory):
    return record(tmp_path_factory.mktemp("run"), map(cycle, range(10)))[0]


def test_everything_comes_back(tmp_path):
    setup = replace(setup_with(lossless=True), lens=Lens(32, 24, 30.1, 30.2, 16, 12, (0.1, 0, 0, 0, 0)))
    cycles = [cycle(0), cycle(1, shape=None), cycle(5, shape=(24, 32))]
    record(tmp_path, cycles, setup)
    run = open_run(tmp_path)
    assert (run.header.settings.recording.lossless, run.header.lens) == (True, setup.lens)
    assert run.header.model_id == setup.model.id
    for was, now in zip(cycles, run, strict=True):
        for name in ("decision", "robot", "sent", "received", "latency_s", "link"):
            assert getattr(now, name) == getattr(was, name)
        assert np.array_equal(now.frame().pixels, was.frame.pixels) if was.frame else now.picture is None
        assert not now.picture_lost


def test_the_live_views_token_is_not_recorded(tmp_path):
    setup = replace(setup_with(), settings=Settings(view={"token": "a-secret-of-some-length"}))
    assert b"a-secret" not in record(tmp_path, [cycle(0)], setup)[0].read_bytes()


def test_each_segment_stands_alone(tmp_path):
    segments = record(tmp_path, map(cycle, range(25)))
    assert [frames_in(path) for path in segments] == [list(range(n, min(n + 10, 25))) for n in (0, 10, 20)]
    assert all(next(iter(open_run(path))).memory for path in segments)
    segments[1].unlink()
    assert [each.decision.frame for each in open_run(tmp_path) if each.memory] == [0, 20]


def test_runs_are_counted_and_can_be_named(tmp_path, caplog):
    record(tmp_path, [cycle(1)])
    record(tmp_path, [cycle(2)])
    assert (frames_in(tmp_path / "run0001"), frames_in(tmp_path)) == ([1], [2])
    assert "holds 2 runs" in caplog.text


def test_other_tools_can_use_the_index(segment):
    with segment.open("rb") as file:
        reader = make_reader(file, validate_crcs=True)
        found = [(schema.name, m.log_time) for schema, _, m in reader.iter_messages("/camera/compressed")]
    assert found == [("sensor_msgs/msg/CompressedImage", (50_000 + n) * 10**8) for n in range(10)]


@given(st.floats(0.3, 1), st.sampled_from([b"", bytes(4096), b"\xff" * 4096]))
def test_a_power_cut_keeps_all_that_reached_the_disk(segment, share, junk):
    data = segment.read_bytes()
    with segment.open("rb") as file:
        chunks = make_reader(file).get_summary().chunk_indexes
    length = round(share * len(data))
    cut = segment.with_name("cut")
    cut.write_bytes(data[:length] + junk)
    whole = sum(chunk.chunk_start_offset + chunk.chunk_length <= length for chunk in chunks)
    assert frames_in(cut)[:whole] == list(range(whole))


def test_a_flipped_bit_costs_one_stretch(segment, caplog):
    data = bytearray(segment.read_bytes())
    with segment.open("rb") as file:
        data[make_reader(file).get_summary().chunk_indexes[4].chunk_start_offset + 500] ^= 1
    segment.with_name("flipped").write_bytes(data)
    assert frames_in(segment.with_name("flipped")) == [0, 1, 2, 3, 5, 6, 7, 8, 9]
    assert "damaged stretch" in caplog.text


@given(st.integers(0, 10**6), st.binary(min_size=1, max_size=8))
def test_any_damage_gives_true_cycles_or_a_message(segment, place, junk):
    data = bytearray(segment.read_bytes())
    place %= len(data)
    data[place : place + len(junk)] = junk
    segment.with_name("damaged").write_bytes(data)
    try:
        assert all(
            each.decision == cycle(each.decision.frame).decision for each in open_run(segment.with_name("damaged"))
        )
    except InputError as error:
        assert "damaged" in str(error)


@pytest.mark.parametrize(("name", "message"), [("robot-vision", "has format 2"), ("other", "not recorded by")])
def test_foreign_files_are_refused(tmp_path, name, message):
    writer = Writer(str(tmp_path / "a.mcap"))
    writer.start()
    writer.add_metadata(name, {"version": "2"})
    writer.finish()
    with pytest.raises(InputError, match=message):
        open_run(tmp_path / "a.mcap")


def test_jpeg_keeps_to_three_gigabytes_an_hour_and_saves_up_for_fittings():
    ground = cv2.GaussianBlur(np.random.default_rng(0).integers(0, 256, (480, 1400), np.uint8), (0, 0), 2)
    encoder = PictureEncoder(lossless=False)
    sizes = [len(encoder.encode(Frame(ground[:, n : n + 640], n, n / 30), n >= 700)) for n in range(701)]
    assert 2.6e9 < np.mean(sizes) * 30 * 3600 < 2.9e9
    assert sizes[700] > 1.5 * sizes[699]


def test_a_frozen_camera_stays_frozen_when_the_quality_moves():
    encoder, pixels = PictureEncoder(lossless=False), cycle(0, (480, 640, 3)).frame.pixels
    assert len({encoder.encode(Frame(pixels.copy(), n, n / 30), False) for n in range(10)}) == 1
