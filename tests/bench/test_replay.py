import csv
import json
import shutil
import time
from dataclasses import replace
from pathlib import Path

import pytest

from calibration.lens_file import write_lens
from firmware_bridge.testing.emulator import Emulator
from firmware_bridge.testing.virtual_port import VirtualPort
from robot_vision.bench.faults import Fault
from robot_vision.bench.replay import Replay
from robot_vision.bench.rig import read_rig
from robot_vision.bench.shots import Playback
from robot_vision.cli.replay import command
from robot_vision.errors import InputError
from robot_vision.frames.sources import open_source
from robot_vision.frames.video_writer import write_video
from robot_vision.recording.reader import open_run
from robot_vision.recording.run_writer import Entry, RunWriter
from robot_vision.settings.devices import RecordingSettings
from robot_vision.simulation.camera import film
from robot_vision.simulation.scenes import approach
from robot_vision.tables import write_table

FRAMES = 30
START_MM = 1300


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """An approach to a marker ball, laid out as `compare` wants it."""
    folder = tmp_path_factory.mktemp("runs") / "ball"
    scene = approach(3, "marker_ball")
    write_video(folder / "video.mp4", film(scene, START_MM, 1000, FRAMES))
    write_lens(scene.lens, folder / "camera.yaml")
    wire = scene.settings.conductor
    rig = {"conductor_diameter_mm": wire.diameter_mm, "wire_right_mm": wire.right_mm, "wire_up_mm": wire.up_mm}
    (folder / "rig.json").write_text(json.dumps(rig | {"speed_mm_s": 1000}))
    rows = [(n, *scene.truth(START_MM + 100 * n)) for n in range(FRAMES)]
    write_table(folder / "truth.csv", ("frame", "label", "range_mm"), rows)
    return folder


def replay_of(run, **options):
    return Replay(run / "video.mp4", rig=read_rig(run / "rig.json"), **options)


def decisions(cycles):
    return [cycle.decision for cycle in cycles]


@pytest.fixture(scope="module")
def played(run):
    """With frames that were dropped and frames that never came."""
    replay = replay_of(run, faults=[Fault.parse("drop:0.2"), Fault.parse("hang@1.5-1.7")])
    return replay.setup, list(replay)


def writer_for(setup, folder, lossless):
    settings = setup.settings.model_copy(update={"recording": RecordingSettings(lossless=lossless, segment_s=1)})
    return RunWriter(folder, replace(setup, settings=settings), "camera")


@pytest.fixture(scope="module")
def recording(played, tmp_path_factory):
    folder = tmp_path_factory.mktemp("recording")
    with writer_for(played[0], folder, lossless=True) as writer:
        for cycle in played[1]:
            writer.add(cycle)
    return folder


def test_one_command_gives_every_output(cli, run, tmp_path):
    with VirtualPort() as port, Emulator(port) as controller:
        *lines, last = cli.records(
            *("replay", run / "video.mp4", "--rig", run / "rig.json", "--truth", run / "truth.csv"),
            *("--port", port.path, "--video", tmp_path / "a.mp4", "--csv", tmp_path / "a.csv", "--record", tmp_path),
        )
    assert [line["frame"] for line in lines] == list(range(FRAMES))
    assert {(m.frame, m.state, m.live) for m in controller.received} >= {(d["frame"], d["state"], False) for d in lines}
    assert len(list(open_source(tmp_path / "a.mp4"))) == FRAMES
    with (tmp_path / "a.csv").open(encoding="utf-8-sig") as file:
        assert [int(row["clear_mm"]) for row in csv.DictReader(file)] == [line["clear_mm"] for line in lines]
    recorded = list(open_run(tmp_path))
    assert [json.loads(json.dumps(cycle.decision.to_json())) for cycle in recorded] == lines
    assert all(cycle.sent for cycle in recorded)
    assert (last["score"]["approaches"][0]["outcome"], last["score"]["clear_past_obstacle"]) == ("named", 0)


def test_a_person_gets_the_changes_and_the_score(cli, run):
    done = cli("replay", run / "video.mp4", "--end-s", 0.5, "--truth", run / "truth.csv")
    assert done.returncode == 0
    assert all(text in done.stdout for text in ("Frames: 5", "Uncalibrated", "marker_ball", "Needless stops"))


def test_a_lossless_recording_gives_identical_decisions(played, recording):
    assert {decision.health for decision in decisions(played[1])} >= {"ok", "no_picture"}
    assert decisions(Replay(recording)) == decisions(played[1])


def test_so_does_each_segment_alone_even_when_cut_off(played, recording, tmp_path):
    alone = []
    for segment in sorted(recording.glob("*.mcap")):
        (tmp_path / "cut").write_bytes(segment.read_bytes()[:-300])
        alone += decisions(Replay(tmp_path / "cut"))
    assert alone == decisions(played[1])


def test_so_does_a_part_of_it(played, recording):
    first_s = played[1][0].decision.time_s
    part = decisions(Replay(recording, playback=Playback(start_s=1.75, end_s=2.45)))
    assert part == [decision for decision in decisions(played[1]) if 1.75 < decision.time_s - first_s < 2.45]


def test_replay_is_blind_where_the_recorder_lost_pictures_and_exact_after(played, tmp_path):
    setup, cycles = played
    with writer_for(setup, tmp_path, lossless=True) as writer:
        for number, cycle in enumerate(cycles):
            writer.write(Entry.of(cycle, number, None if number in (3, 4) else writer._encoder))
    again = decisions(replay := Replay(tmp_path))
    assert replay.unlike_recorded == 2
    assert [(decision.state, decision.reason) for decision in again[3:5]] == [
        ("blind", "this picture was not recorded")
    ] * 2
    assert again[5:] == decisions(cycles[5:])


def test_a_jpeg_recording_gives_nearly_the_same(played, tmp_path):
    setup, cycles = played
    with writer_for(setup, tmp_path, lossless=False) as writer:
        for cycle in cycles:
            writer.add(cycle)
    pairs = list(zip(decisions(cycles), decisions(Replay(tmp_path)), strict=True))
    assert sum((was.state, was.hint) != (now.state, now.hint) for was, now in pairs) <= 2
    assert pairs[-1][1].obstacles[0].range_mm == pytest.approx(pairs[-1][0].obstacles[0].range_mm, rel=0.05)


def test_real_time_waits_for_each_frames_moment(run, monkeypatch):
    slept = []
    monkeypatch.setattr(time, "sleep", slept.append)
    monkeypatch.setattr(time, "monotonic", lambda: 50 + sum(slept))
    list(replay_of(run, playback=Playback(start_s=1, end_s=1.35), real_time=True))
    assert slept == pytest.approx([0, 0.1, 0.1, 0.1])


def test_compare_passes_the_same_and_fails_a_wrong_wire(cli, run, tmp_path):
    assert [(line["run"], line["regressions"]) for line in cli.records("compare", run.parent)] == [("ball", [])]
    for name in ("video.mp4", "truth.csv", "camera.yaml"):
        shutil.copy(run / name, tmp_path)
    wire = read_rig(run / "rig.json").conductor.model_dump()
    for name, scale in (("old.yaml", 1), ("new.yaml", 2)):
        conductor = {key: scale * value for key, value in wire.items()}
        (tmp_path / name).write_text(json.dumps({"camera": {"calibration": "camera.yaml"}, "conductor": conductor}))
    done = cli("compare", tmp_path, "--baseline-config", tmp_path / "old.yaml", "--config", tmp_path / "new.yaml")
    assert done.returncode == 1, done.stderr
    assert "Runs that got worse: 1 of 1" in done.stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"video": Path("video.mp4")}, "already in use"),
        ({"truth": Path("truth.csv"), "csv": Path("truth.csv")}, "already in use"),
        ({"start_s": 99}, "no frame between"),
        ({"speed_mm_s": float("nan")}, "--speed-mm-s"),
        ({"config": Path("absent.yaml")}, "absent.yaml"),
        ({"lossless": True}, "--record"),
    ],
)
def test_unusable_options_are_refused(run, monkeypatch, options, message):
    monkeypatch.chdir(run)
    with pytest.raises(InputError, match=message):
        command(run / "video.mp4", **options)


def test_a_missing_port_is_refused(cli, run, tmp_path):
    assert "absent" in cli.refusal("replay", run / "video.mp4", "--port", tmp_path / "absent")
