from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from robot_vision.errors import InputError
from robot_vision.guidance.setup_files import load_setup
from robot_vision.settings.loading import load_settings
from robot_vision.settings.schema import Settings


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("settings") / "robot.yaml"

    def load(text, encoding="utf-8"):
        path.write_bytes(text.encode(encoding))
        return load_settings(path)

    return load


def test_nothing_means_the_defaults(load):
    assert load_settings(None) == load("") == load("# later\n") == load("robot:\ncrossings:\n") == Settings()


def test_choices_and_labels_may_be_typed_in_any_case(load):
    typed = load("camera: {kind: USB}\ncrossings: {Marker Ball: {crossing: Hold}}")
    assert typed == load("camera: {kind: usb}\ncrossings: {marker_ball: {crossing: hold}}")
    with pytest.raises(InputError, match="one label has two rows"):
        load("crossings: {Damper: {crossing: hold}, damper: {crossing: roll_over}}")


def test_a_misspelt_label_does_not_leave_the_built_in_crossing_in_force(tmp_path):
    config = tmp_path / "robot.yaml"
    config.write_text("crossings: {marker_balls: {crossing: hold}}")
    with pytest.raises(InputError, match=r"did you mean crossings\.marker_ball"):
        load_setup(config)
    config.write_text("crossings: {bird_diverter: {crossing: step_over}}")
    assert list(load_setup(config).settings.crossings) == ["bird_diverter"]


def test_paths_start_at_the_file(tmp_path, monkeypatch):
    (tmp_path / "robot.yaml").write_text("camera: {calibration: lens/a.yaml, device: /dev/v}\nrecording: {folder: ~/r}")
    monkeypatch.chdir(tmp_path.parent)
    settings = load_settings(Path(tmp_path.name, "robot.yaml"))
    assert settings.camera.calibration == tmp_path / "lens/a.yaml"
    assert (settings.camera.device, settings.recording.folder) == (Path("/dev/v"), Path.home() / "r")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252"])
def test_notepad_files_load(load, encoding):
    assert load("# Seil ø 24\r\nconductor:\r\n  diameter_mm: 24.5\r\n", encoding).conductor.diameter_mm == 24.5


def test_spaces_pasted_from_a_web_page_are_spaces(load):
    assert load("robot:\n\u00a0 reaction_ms:\u00a07").robot.reaction_ms == 7


@pytest.mark.parametrize(("typed", "meant"), [("010", 10), ("1e3", 1000), ("'500'", 500), ("+5.", 5)])
def test_numbers_mean_what_they_look_like(load, typed, meant):
    assert load(f"robot: {{braking_mm_s2: {typed}}}").robot.braking_mm_s2 == meant


def test_one_rule_can_build_on_another(load):
    text = "crossings:\n  damper: &a {crossing: hold, length_mm: 5}\n  spacer: {<<: *a, length_mm: 7}"
    spacer = load(text).crossings["spacer"]
    assert (spacer.crossing, spacer.length_mm) == ("hold", 7)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "robot:\n\n  breaking_mm_s2: 5",
            "line 3: unknown key robot.breaking_mm_s2; did you mean robot.braking_mm_s2?",
        ),
        ("Robot:\n  reaction_ms: 5", "line 1: unknown key Robot; did you mean robot?"),
        ("robot:\nreaction_ms: 5", "line 2: unknown key reaction_ms; did you mean robot.reaction_ms?"),
        ("robot:\n  up_mm: 5", "did you mean conductor.up_mm?"),
        ("crossings:\n  damper:\n    crossing: hold\n    standof: 5", "did you mean crossings.damper.standoff_mm?"),
        ("conductor:\n  zzz: 1", "the keys here are diameter_mm, right_mm, up_mm"),
        ("crossings:\n  damper:\n    length_mm: 5", "line 2: crossings.damper.crossing is missing"),
        ("robot:\n  reaction_ms: 1\n  reaction_ms: 2", "line 3: reaction_ms is already set on line 2"),
        ("robot:\n  braking_mm_s2: -5", "line 2: robot.braking_mm_s2 must be greater than 0, not -5"),
        ("robot:\n  braking_mm_s2: yes", "line 2: robot.braking_mm_s2 must be a number"),
        ("robot:\n  braking_mm_s2: 1,5", "a point for decimals"),
        ("robot:\n  braking_mm_s2: nan", "finite"),
        ("robot:\n  braking_mm_s2:", "line 2: robot.braking_mm_s2 has no value"),
        ("robot:\n  braking_mm_s2:500", "a space after the colon"),
        ("robot:\n\tbraking_mm_s2: 5", "line 2: use spaces here, not tabs"),
        ("robot:\n  reaction_ms: 1\n   braking_mm_s2: 5", "line 3: mapping values are not allowed here; check the ind"),
        ("\nconductor: {right_mm: 0, up_mm: 1}", "line 2: conductor: right_mm and up_mm must put the lens"),
        ("new: 1\nversion: 2", "line 2: version is 2, and this release reads version 1"),
        ("- a", "the file must hold lines of 'key: value'"),
        ("a: " + "[" * 30_000, "nested deeper than the limit of 16"),
        ("a: &a [*a]", "nested deeper than the limit of 16"),
        ("a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(9)), "limit of 5000 values"),
        ("#" * 70_000, "larger than the limit of 64 KiB"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_is_explained(load, text, message):
    with pytest.raises(InputError, match=r"robot\.yaml") as refusal:
        load(text)
    assert message in str(refusal.value)


def test_all_mistakes_come_at_once_in_order(load):
    with pytest.raises(InputError, match=r"line 1: .*\n.*line 2: "):
        load("shadow: perhaps\nrobot: {reaction_ms: soon}")


def test_utf_16_is_named_as_the_cause(load):
    with pytest.raises(InputError, match="save it as UTF-8"):
        load("shadow: true", "utf-16")


WORDS = ["robot", "camera", "calibration", "crossings", "version", "<<", "&a ", "*a", "!!python/name:os.system ", "~x"]


@given(st.lists(st.sampled_from([*WORDS, *":\n []{},-?'\"#|1\x01", ": ", "\n  ", "---"]), max_size=12).map("".join))
def test_any_text_gives_settings_or_a_line_number(load, text):
    try:
        assert isinstance(load(text), Settings)
    except InputError as error:
        assert ", line " in str(error)
