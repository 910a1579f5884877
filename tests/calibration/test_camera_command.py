import re
import shutil

import cv2
import numpy as np
import pytest

from calibration.board import Board
from calibration.lens import Lens
from calibration.lens_file import read_lens, write_lens
from robot_vision.bench.measure_board import watch_board
from robot_vision.frames.camera import Camera
from robot_vision.frames.frame import Frame
from robot_vision.frames.video_writer import write_video
from tests.calibration.boards import photograph, poses

LENS = Lens(640, 480, 540, 520, 331, 232, (-0.2, 0.08, 0, 0, 0))
BOARD = Board(9, 6, 25)


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("photos")
    return folder, photograph(BOARD, LENS, poses(10), folder)


def assert_is_the_lens(lens):
    np.testing.assert_allclose(lens.matrix, LENS.matrix, atol=4)


def test_calibrates_from_photos_and_says_which_it_dropped(cli, photos, tmp_path):
    folder = shutil.copytree(photos[0], tmp_path / "photos")
    (folder / "cut.jpg").write_bytes(b"\xff\xd8\xff")
    cv2.imwrite(str(folder / "wall.png"), np.full((480, 640), 90, np.uint8))
    cv2.imwrite(str(folder / "upright.png"), np.rot90(photos[1][0]))
    (summary,) = cli.records("calibrate", "camera", folder, "--output", tmp_path / "camera.yaml")
    assert_is_the_lens(read_lens(tmp_path / "camera.yaml"))
    assert summary["dropped"].keys() == {"cut.jpg", "wall.png", "upright.png"}


def test_takes_the_sharp_frames_of_a_video(cli, photos, tmp_path):
    frames = [shot for picture in photos[1] for shot in (cv2.blur(picture, (15, 1)), picture)]
    write_video(tmp_path / "board.mp4", (Frame(pixels, at, at / 4) for at, pixels in enumerate(frames)))
    done = cli("calibrate", "camera", tmp_path / "board.mp4", cwd=tmp_path)
    assert re.findall(r"frame (\d+) +error", done.stdout) == [str(at) for at in range(1, 20, 2)]
    assert_is_the_lens(read_lens(tmp_path / "camera.yaml"))


def test_the_live_camera_leaves_its_mode_in_the_lens(photos):
    class Slides(Camera):
        def open(self):
            self.mode = {"sensor": "imx219"}
            self.shots = ((picture, float(at)) for at, picture in enumerate(photos[1] * 1000))

        def capture(self):
            return next(self.shots)

        def close(self):
            self.shots.close()

    counts = []
    lens = watch_board(Slides((640, 480)), BOARD, 12, lambda count, _: counts.append(count)).fit(False).lens
    assert_is_the_lens(lens)
    assert lens.camera_mode == {"sensor": "imx219"}
    assert counts == list(range(1, 11))


def test_a_charuco_board_may_leave_the_picture(cli, tmp_path):
    board = Board(9, 6, 25, "4X4_50")
    photograph(board, LENS, poses(10, distance_mm=280, spread=0.35), tmp_path)
    cli.records("calibrate", "camera", tmp_path, *board.options.split(), cwd=tmp_path)
    assert_is_the_lens(read_lens(tmp_path / "camera.yaml"))
    picture = cv2.imread(str(tmp_path / "1.png"), 0)
    assert Board(7, 10, 25, "5X5_100").lookalike(picture) == Board(9, 6, 25, "4X4_1000")


def test_corners_of_a_large_photo_are_found_at_its_own_size(photos):
    large = BOARD.find(cv2.resize(photos[1][0], None, fx=4, fy=4, interpolation=cv2.INTER_CUBIC))
    np.testing.assert_allclose((large.pixels - 1.5) / 4, BOARD.find(photos[1][0]).pixels, atol=0.2)


def test_counting_squares_is_explained_and_the_old_file_stays(cli, photos, tmp_path):
    write_lens(LENS, tmp_path / "camera.yaml")
    assert "try --board 9x6" in cli.refusal("calibrate", "camera", photos[0], "--board", "10x7", cwd=tmp_path)
    assert read_lens(tmp_path / "camera.yaml") == LENS


def test_another_kind_of_file_is_never_replaced(cli, photos, tmp_path):
    (settings := tmp_path / "robot.yaml").write_text("shadow: true\n")
    assert "left as it is" in cli.refusal("calibrate", "camera", photos[0], "--output", settings)
    assert settings.read_text() == "shadow: true\n"


def test_the_sheet_has_the_size_of_its_paper(cli, tmp_path):
    cli.records("calibrate", "board", cwd=tmp_path)
    points = re.search(rb"MediaBox \[ 0 0 (\S+) (\S+)", (tmp_path / "board.pdf").read_bytes()).groups()
    assert [float(side) * 25.4 / 72 for side in points] == pytest.approx([297, 210])
    assert "26 mm at most" in cli.refusal("calibrate", "board", "--square-mm", 40, cwd=tmp_path)


@pytest.mark.parametrize(
    ("name", "options", "published_px"),
    [
        ("opencv_9x6", "--board 9x6", 535.9),
        ("picamera_8x6", "--board 8x6", 586.1),
        ("fisheye_9x6", "--board 9x6 --fisheye", 335.8),
        ("charuco_11x8", "--board 10x7 --charuco DICT_5X5_100", 600.7),
    ],
)
def test_real_photos_give_the_published_focal_length(cli, data, tmp_path, name, options, published_px):
    (summary,) = cli.records("calibrate", "camera", data / "calibration" / name, *options.split(), cwd=tmp_path)
    assert summary["fx_px"] == pytest.approx(published_px, rel=0.02)
