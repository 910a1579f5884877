"""All the checks, in the order in which to mend them."""

from collections.abc import Iterator
from pathlib import Path

from calibration.lens import Lens
from robot_vision.errors import InputError
from robot_vision.frames.camera import Camera
from robot_vision.guidance.setup_files import setup_for
from robot_vision.guidance.step import warm_up
from robot_vision.service.doctor import machine, trial
from robot_vision.service.doctor.finding import Finding
from robot_vision.service.restraint import fitting_lens, missing_figures, mode_mismatch
from robot_vision.settings.schema import Settings


def examine(settings: Settings, model: Path | None, camera: Camera, port: str | None) -> Iterator[Finding]:
    port = port or settings.link.port
    yield _check_settings(settings)
    yield machine.check_packages()
    yield machine.check_permissions(settings, port)
    yield from machine.check_port(port)

    lens, no_lens = fitting_lens(settings, camera)
    try:
        setup = setup_for(settings, model, lens)
        warm_up(setup)
    except InputError as error:
        remedy = "mend that, or leave out --model; the camera and the controller are checked after that"
        yield Finding("model", "fail", str(error), remedy)
    else:
        yield Finding("model", "ok", f"id {setup.model.id:08x}")
        tried = trial.run_trial(setup, camera, port)
        yield from trial.check_camera(tried, camera)
        yield trial.check_controller(tried.link)
    yield _check_calibration(lens, no_lens or mode_mismatch(lens, camera), camera)
    yield machine.check_disk(settings.recording)
    yield machine.check_heat()


def _check_settings(settings: Settings) -> Finding:
    if missing := missing_figures(settings):
        return Finding("settings", "fail", missing, "measure these on the robot and put them in the settings")
    if settings.shadow:
        return Finding("settings", "warn", "shadow mode allows no motion", "set shadow to false to ride on vision")
    return Finding("settings", "ok", "the robot's own figures are set")


def _check_calibration(lens: Lens | None, problem: str, camera: Camera) -> Finding:
    if lens is None or problem:
        return Finding("calibration", "fail", problem, "run `robot-vision calibrate camera` and set camera.calibration")
    if camera.live and not lens.camera_mode:
        detail = "the file does not say how the camera was set, so another crop or focus would go unnoticed"
        return Finding("calibration", "warn", detail, "calibrate from the live camera")
    return Finding("calibration", "ok", "a view of {:.0f} by {:.0f} degrees".format(*lens.view_deg))
