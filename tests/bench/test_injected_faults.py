import numpy as np
import pytest

from robot_vision.bench.faults import Fault, inject
from robot_vision.bench.shots import Shot
from robot_vision.errors import InputError
from robot_vision.frames.frame import Frame
from robot_vision.guidance.robot_state import RobotState


def shots(count, shape=(60, 80, 3)):
    return [Shot(n, n / 10, Frame(np.full(shape, 100 + n, np.uint8), n, n / 10), RobotState()) for n in range(count)]


def spoil(text, given):
    return list(inject(given, [Fault.parse(text)]))


@pytest.mark.parametrize("shape", [(60, 80, 3), (60, 80)])
def test_each_fault_has_its_stated_strength(shape):
    given = shots(1, shape)
    given[0].frame.pixels[0, 40] = 190
    noise, specks, blur, glare, dark = (
        spoil(text, given)[0].frame.pixels for text in ("noise:8", "specks:0.2", "blur:9", "glare:0.2", "dark:0.9")
    )
    assert noise.std() == pytest.approx(8, rel=0.1)
    assert np.isin(specks, (0, 255)).mean() == pytest.approx(0.2, rel=0.1)
    assert (blur[0, 36:45] == 110).all()
    assert (glare[30, 29:52] == 255).all()
    assert (glare[0, 0] == 100).all()
    assert (dark[1:] == 10).all()
    assert (given[0].frame.pixels[1:] == 100).all()


def test_faults_of_whole_frames_keep_to_their_window():
    assert [shot.index for shot in spoil("drop:1@0.1-0.3", shots(5))] == [0, 3, 4]
    assert [shot.frame is None for shot in spoil("hang@0.3-", shots(5))] == [False, False, False, True, True]
    assert [shot.frame.pixels.max() for shot in spoil("freeze@0.2-0.4", shots(5))] == [100, 101, 101, 101, 104]
    assert 55 < len(spoil("drop:0.3", shots(100))) < 85


def test_a_part_is_spoilt_just_as_in_the_whole():
    assert np.array_equal(spoil("noise", shots(5))[4].frame.pixels, spoil("noise", shots(5)[3:])[1].frame.pixels)


@pytest.mark.parametrize("text", ["fog", "noise:", "drop:30", "blur@3-1", "noise:-1"])
def test_a_mistyped_fault_is_refused(text):
    with pytest.raises(InputError, match=f"--fault {text}"):
        Fault.parse(text)
