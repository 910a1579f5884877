import errno
import os
import shutil
import threading
import time
from itertools import count, pairwise

import pytest

from robot_vision.recording import writer
from robot_vision.recording.folder import Shelf
from robot_vision.recording.reader import open_run
from robot_vision.recording.run_writer import RunWriter
from robot_vision.recording.writer import Recorder
from tests.recording.cycles import cycle, frames_in, setup_with

LARGE = (120, 160, 3)


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr(writer, "CLOSE_WITHIN_S", 60)
    monkeypatch.setattr(writer, "RETRY_AFTER_S", 0.05)


def wait_until(condition, meanwhile=lambda: None):
    deadline_s = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline_s
        meanwhile()
        time.sleep(0.01)


def test_cycles_reach_the_disk_without_a_close(tmp_path, monkeypatch):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda _: synced.extend(path.read_bytes() for path in tmp_path.glob("*.mcap")))

    def after_a_power_cut():
        (tmp_path / "left").write_bytes(synced[-1])
        return frames_in(tmp_path / "left")

    with Recorder(tmp_path, setup_with()) as recorder:
        for number in range(5):
            recorder.add(cycle(number))
        wait_until(lambda: synced and after_a_power_cut() == [0, 1, 2, 3, 4])


def test_a_stalled_disk_costs_pictures_and_never_the_callers_time(tmp_path, monkeypatch):
    moving = threading.Event()
    monkeypatch.setattr(os, "fsync", lambda _: moving.wait())
    monkeypatch.setattr(writer, "BACKLOG_BYTES", 200_000)
    numbers = count()
    with Recorder(tmp_path, setup_with(lossless=True)) as recorder:
        for _ in range(100):  # would hang here if add() waited for the disk
            recorder.add(cycle(next(numbers), LARGE))
        wait_until(lambda: "too slow" in (recorder.problem or ""))
        moving.set()
        wait_until(
            lambda: any(each.picture and each.decision.frame >= 100 for each in open_run(tmp_path)),
            meanwhile=lambda: recorder.add(cycle(next(numbers), LARGE)),
        )
    recorded = list(open_run(tmp_path))
    assert [each.decision.frame for each in recorded] == list(range(next(numbers)))
    assert sum(each.picture_lost for each in recorded) > 85
    for before, each in pairwise(recorded):
        assert bool(each.memory) == (before.picture_lost and not each.picture_lost)


def test_a_dead_disk_holds_neither_memory_nor_the_exit(tmp_path, monkeypatch):
    moving = threading.Event()
    monkeypatch.setattr(os, "fsync", lambda _: moving.wait())
    monkeypatch.setattr(writer, "BACKLOG_JOBS", 20)
    monkeypatch.setattr(writer, "CLOSE_WITHIN_S", 0.1)
    with Recorder(tmp_path, setup_with()) as recorder:
        for number in range(500):
            recorder.add(cycle(number))
    moving.set()
    monkeypatch.setattr(writer, "CLOSE_WITHIN_S", 60)
    recorder.close()
    assert 20 <= len(frames_in(tmp_path)) <= 42


def test_recording_comes_back_after_a_full_disk(tmp_path, monkeypatch, caplog):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    numbers = count()
    with Recorder(tmp_path, setup_with()) as recorder:

        def go_on():
            recorder.add(cycle(next(numbers)))

        wait_until(lambda: any(path.stat().st_size > 5000 for path in tmp_path.iterdir()), go_on)
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", full)
            wait_until(lambda: "No space left" in caplog.text, go_on)
            assert "No space left" in recorder.problem
        wait_until(lambda: recorder.problem is None, go_on)
        go_on()
    found = frames_in(tmp_path)
    assert (found[0], found[-1]) == (0, next(numbers) - 1)
    assert len(list(tmp_path.glob("*.mcap"))) >= 2


def test_a_folder_that_cannot_be_made_is_a_problem_not_a_crash(tmp_path):
    (tmp_path / "file").touch()
    with Recorder(tmp_path / "file/runs", setup_with()) as recorder:
        recorder.add(cycle(0))
    assert "cannot write" in recorder.problem


def test_the_quota_spares_bookmarks_faults_and_other_files(tmp_path):
    (tmp_path / "mine.mcap").write_bytes(bytes(1000))
    with Recorder(tmp_path, setup_with(quota_gb=0.0002, segment_s=1)) as recorder:
        for number in range(400):
            recorder.add(cycle(number, health="frozen" if number == 105 else "ok"))
            if number == 35:
                recorder.bookmark("odd noise")
        recorder.add_serial(sent=b"last stop")
    assert Shelf(tmp_path, 0).used_bytes() <= 200_000
    found = set(frames_in(tmp_path))
    assert found >= {*range(20, 40), *range(90, 110), *range(380, 400)}
    assert not found & {0, 60, 200}
    assert [each.bookmarks for each in open_run(tmp_path) if each.bookmarks] == [("odd noise",), ("why",)]
    assert (tmp_path / "mine.mcap").exists()


def shelve(folder, endings):
    for number, ending in enumerate(endings):
        (folder / f"run0001-000{number}.mcap").write_bytes(bytes(1000))
        (folder / f"run0001-000{number}{ending}").touch()


def test_faults_go_only_when_nothing_plainer_is_left_and_bookmarks_never(tmp_path):
    shelve(tmp_path, [".keep", ".fault", ".fault", ".mcap", ".mcap"])
    Shelf(tmp_path, 3500).make_room()
    assert sorted(path.stem[-1] for path in tmp_path.glob("*.mcap")) == ["0", "2", "4"]
    with pytest.raises(OSError, match="bookmarked segments fill the quota"):
        Shelf(tmp_path, 1000).make_room()


def test_nothing_is_deleted_in_vain_when_other_files_fill_the_disk(tmp_path, monkeypatch):
    shelve(tmp_path, [".mcap"] * 3)
    usage = shutil.disk_usage(tmp_path)._replace(total=10**10, free=0)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with pytest.raises(OSError, match="the disk is full"):
        Shelf(tmp_path, 10**9).make_room()
    assert len(list(tmp_path.iterdir())) == 3


def test_the_end_of_a_run_that_was_killed_counts_as_a_fault(tmp_path):
    killed = RunWriter(tmp_path, setup_with(), "camera")
    killed.add(cycle(0))
    killed.abandon_segment()
    for _ in range(2):
        with Recorder(tmp_path, setup_with()) as recorder:
            recorder.add(cycle(0))
    assert [path.name for path in tmp_path.glob("*.fault")] == ["run0001-0000.fault"]
