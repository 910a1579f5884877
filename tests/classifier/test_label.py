import json

import pytest

from robot_vision.errors import InputError
from robot_vision.frames.frame import Frame
from robot_vision.guidance.decision import Decision, Obstacle
from robot_vision.guidance.memory import Memory
from robot_vision.guidance.robot_state import RobotState
from robot_vision.guidance.setup import Setup
from robot_vision.models.model_file import Model
from robot_vision.recording.cycle import Cycle
from robot_vision.recording.reader import open_run
from robot_vision.recording.writer import Recorder
from robot_vision.settings.schema import Settings
from robot_vision.training.datasets import open_dataset
from robot_vision.training.track_export import export_doubtful
from robot_vision.training.track_labels import Sighting, give_label, read_tracks, spread_over_range
from tests.classifier.shapes import draw


def obstacle(track, label, range_mm, left=20, **others):
    return Obstacle(track, label, 0.95, range_mm, 10, "hold", (left, 10, 70, 50), **others)


def record(folder, left=20):
    """Frames 0-3 show a damper, and 4-9 something unknown while the damper is only remembered."""
    with Recorder(folder, Setup(Settings(), Model({}))) as recorder:
        for index in range(10):
            seen = [obstacle(1, "damper", 900 - 100 * index, left, in_view=index < 4)]
            seen += [obstacle(2, "unknown", 2000 - 100 * index, left)] * (index >= 4)
            decision = Decision(index, index / 10, "", "obstacle", obstacles=tuple(seen))
            recorder.add(Cycle(Memory(), Frame(draw("ring", index), index, index / 10), RobotState(), decision))
    return folder


def labels(folder):
    return [track.label for track in read_tracks(open_run(folder))]


def test_a_label_is_kept_beside_the_recording_until_forgotten(cli, tmp_path):
    record(tmp_path)
    assert cli.records("label", tmp_path, 2, "Bird Diverter")[0]["label"] == "bird_diverter"
    listed = [
        (track["track"], track["frames"], track["named"], track["label"]) for track in cli.records("label", tmp_path)
    ]
    assert listed == [(1, 4, "damper", None), (2, 6, "unknown", "bird_diverter")]
    assert "bird_diverter" not in cli("label", tmp_path, 2, "--forget").stdout
    assert labels(tmp_path) == [None, None]


@pytest.mark.parametrize(
    ("track", "label", "cause"), [(9, "damper", "no track 9"), (1, "?", "letters"), (1, "Background", "clear")]
)
def test_unusable_labels_are_refused(tmp_path, track, label, cause):
    with pytest.raises(InputError, match=cause):
        give_label(open_run(record(tmp_path)), track, label)


def test_labels_never_pass_to_another_run_of_the_same_name(tmp_path):
    give_label(open_run(record(tmp_path)), 1, "spacer")
    for segment in tmp_path.glob("*.mcap"):
        segment.unlink()
    assert labels(record(tmp_path, left=21)) == [None, None]


@pytest.mark.parametrize(("text", "cause"), [('{"version": 2}', "format 2"), ("{", "damaged")])
def test_a_label_file_that_cannot_be_read_is_not_overwritten(tmp_path, text, cause):
    file = record(tmp_path) / "run0001.labels.json"
    file.write_text(text)
    with pytest.raises(InputError, match=cause):
        give_label(open_run(tmp_path), 1, "spacer")
    assert file.read_text() == text


def test_export_takes_unsure_frames_and_wrong_ones(tmp_path):
    run = open_run(record(tmp_path / "run"))
    assert export_doubtful(run, tmp_path / "unsure")["frames"] == 6
    give_label(run, 1, "spacer")
    export_doubtful(run, tmp_path / "both")
    pictures = open_dataset(tmp_path / "both").pictures
    assert [box.label for picture in pictures for box in picture.boxes] == ["spacer"] * 4 + ["unknown"] * 6
    assert pictures[0].boxes[0].box == (20, 10, 70, 50)
    annotations = json.loads((tmp_path / "both/annotations.json").read_text())["annotations"]
    assert (annotations[0]["labelled_by"], annotations[-1]["labelled_by"]) == ("user", "model")
    with pytest.raises(InputError, match="already exists"):
        export_doubtful(run, tmp_path / "both")


def test_a_long_wait_does_not_crowd_out_the_approach():
    ranges_mm = [*range(2000, 400, -100), *[400] * 1000]
    kept = spread_over_range((Sighting(n, n, obstacle(1, "damper", mm)) for n, mm in enumerate(ranges_mm)), 20)
    assert (len(kept), {sighting.obstacle.range_mm for sighting in kept}) == (20, set(ranges_mm))
