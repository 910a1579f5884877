import pytest
from hypothesis import given
from hypothesis import strategies as st

from robot_vision.errors import InputError
from robot_vision.settings.editing import write_settings
from robot_vision.settings.loading import load_settings

MOUNT = {"conductor": {"right_mm": -4.5, "up_mm": 150}}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"", b"conductor:\n  right_mm: -4.5\n  up_mm: 150\n"),
        (b"# mine\nshadow: true", b"# mine\nshadow: true\nconductor:\n  right_mm: -4.5\n  up_mm: 150\n"),
        (
            b"\xef\xbb\xbfconductor:\r\n    up_mm: '90'  # 3\xb0 off\r\n\r\n#\r\nshadow: no\r\n",
            b"\xef\xbb\xbfconductor:\r\n    up_mm: 150  # 3\xb0 off\r\n    right_mm: -4.5\r\n\r\n#\r\nshadow: no\r\n",
        ),
        (b"conductor:\n  right_mm:\n  up_mm: # later\n", b"conductor:\n  right_mm: -4.5\n  up_mm: 150 # later\n"),
        (b"conductor: {diameter_mm: 24}\n", b"conductor: {up_mm: 150, right_mm: -4.5, diameter_mm: 24}\n"),
        (b'{"shadow": true}', b'{conductor: {up_mm: 150, right_mm: -4.5}, "shadow": true}'),
    ],
)
def test_only_the_values_change(tmp_path, before, after):
    (path := tmp_path / "robot.yaml").write_bytes(before)
    write_settings(path, MOUNT)
    assert path.read_bytes() == after


def test_a_private_file_stays_private_and_a_link_stays_a_link(tmp_path):
    (real := tmp_path / "real.yaml").touch(0o640)
    (link := tmp_path / "robot.yaml").symlink_to(real)
    write_settings(link, MOUNT)
    assert link.is_symlink()
    assert real.stat().st_mode & 0o777 == 0o640
    assert load_settings(real).conductor.up_mm == 150


@pytest.mark.parametrize(
    ("text", "changes"),
    [("conductor:\n  up_mm: &a 90\nrobot:\n  reaction_ms: *a\n", MOUNT), ("", {"conductor": {"up_mm": 150_000}})],
)
def test_a_change_that_would_harm_the_file_is_shown_instead(tmp_path, text, changes):
    (path := tmp_path / "robot.yaml").write_text(text)
    with pytest.raises(InputError, match="up_mm: 150"):
        write_settings(path, changes)
    assert [file.read_text() for file in tmp_path.iterdir()] == [text]


BLOCKS = [
    "# note\n",
    "\n",
    "robot:\n  reaction_ms: 80 # slow\n",
    "conductor:\n  # wire\n  diameter_mm: 24\n",
    "shadow: true\n",
]


@given(st.lists(st.sampled_from(BLOCKS), unique=True))
def test_every_line_survives_in_order(tmp_path_factory, blocks):
    (path := tmp_path_factory.getbasetemp() / "edited.yaml").write_text("".join(blocks))
    write_settings(path, MOUNT)
    lines = iter(path.read_text().splitlines())
    assert all(line in lines for line in "".join(blocks).splitlines())
    assert load_settings(path).conductor.offset_mm == (-4.5, 150)
