"""Checks made on a few seconds of the service's own loop, in shadow mode so that nothing can move."""

import logging
import time
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise

from firmware_bridge.link import LinkStatus
from robot_vision.frames.camera import Camera
from robot_vision.frames.frame import Frame
from robot_vision.guidance.decision import Decision
from robot_vision.guidance.setup import Setup
from robot_vision.service import serial_line
from robot_vision.service.camera_feed import STARTING, CameraFeed
from robot_vision.service.doctor.finding import Finding
from robot_vision.service.loop import Loop
from robot_vision.viewer.focus import focus_score

TRIAL_S = 3.0  # an Arduino restarts when its port opens, and takes 2 s over it
BRISK_MS = 200  # older pictures cost speed
_BUSY = "if the service is running, stop it first: sudo systemctl stop robot-vision"
_PICTURE_REMEDIES = {
    "dark": "take the cap off, wait for daylight, or raise camera.max_exposure_ms",
    "glare": "shade the lens",
    "fogged": "wipe the lens and its window",
    "covered": "uncover the lens",
    "frozen": "reseat the camera's cable",
    "mount_moved": "tighten the mount, then run `robot-vision calibrate mount`",
    "no_wire": "hang the robot on a wire, aim along it with the live view, and check the conductor's settings",
}
_LINK_REMEDIES = {
    serial_line.OTHER_VERSION: "build the firmware with this release's C client",
    serial_line.ECHO: "look for a join between TX and RX, or for a login console on the port",
    serial_line.GARBAGE: "give both ends the same baud rate, and join their grounds",
    serial_line.SILENT: "power the controller, cross TX and RX, and join the grounds",
}


@dataclass(frozen=True)
class Trial:
    seen: list[tuple[Decision, float]]  # each picture's decision and latency
    frame: Frame | None
    camera_fault: str
    link: LinkStatus


def run_trial(setup: Setup, camera: Camera, port: str | None) -> Trial:
    setup = replace(setup, settings=setup.settings.model_copy(update={"shadow": True}))
    turns: list[tuple[Decision, float]] = []
    logging.getLogger("robot_vision.service").setLevel(logging.ERROR)  # the findings say it better
    with CameraFeed(camera) as feed, serial_line.SerialLine(port, setup.settings.link.baud) as line:
        loop = Loop(setup, "", feed, line, listener=lambda *turn: turns.append(turn))
        frame = None
        while frame is None and feed.fault == STARTING and not feed.stuck:
            frame = feed.take(0.1)
        end_s = time.monotonic() + TRIAL_S
        while time.monotonic() < end_s and loop.turn():
            pass
        frame = frame or feed.take(0.2)
        fault = "the camera does not start" if feed.fault == STARTING else feed.fault
        return Trial([turn for turn in turns if turn[0].health != "no_picture"], frame, fault, line.status())


def check_camera(trial: Trial, camera: Camera) -> list[Finding]:
    if trial.frame is None or len(trial.seen) < 2:
        return [Finding("camera", "fail", trial.camera_fault, f"check its cable and camera.kind; {_BUSY}")]
    name = camera.mode.get("sensor", "a video")
    findings = [Finding("camera", "ok", "{}, {}x{}".format(name, *camera.size_px))]
    ((health, _),) = Counter(decision.health for decision, _ in trial.seen).most_common(1)
    score = f"score {focus_score(trial.frame.pixels):.0f}"
    focusing = "set camera.focus_mm or turn the lens for the live view's highest score, then calibrate again"
    if health == "ok":
        findings += [Finding("picture", "ok", "the wire is in view"), Finding("focus", "ok", score)]
    elif health == "blurred":
        findings += [Finding("focus", "fail", f"the picture is blurred ({score})", focusing)]
    else:
        findings += [
            Finding("picture", "fail", health.replace("_", " "), _PICTURE_REMEDIES[health]),
            Finding("focus", "warn", f"not judged without a view of the wire ({score})", "mend the picture first"),
        ]
    return [*findings, check_speed(trial.seen)]


def check_speed(seen: list[tuple[Decision, float]]) -> Finding:
    """The robot rides smoothly only if each decision arrives before the one before it runs out."""
    ages_ms = sorted(
        1000 * (late.time_s + latency_s - early.time_s) for (early, _), (late, latency_s) in pairwise(seen)
    )
    age_ms, valid_ms = ages_ms[int(0.9 * len(ages_ms))], seen[-1][0].valid_ms
    fps = (len(seen) - 1) / (seen[-1][0].time_s - seen[0][0].time_s)
    detail = f"{fps:.0f} decisions a second; nine in ten are replaced by {age_ms:.0f} ms of their {valid_ms} ms"
    if age_ms < min(valid_ms, BRISK_MS):
        return Finding("speed", "ok", detail)
    remedy = "raise camera.fps, lower the picture size, or stop other programs"
    return Finding("speed", "warn" if age_ms < valid_ms else "fail", detail, remedy)


def check_controller(status: LinkStatus) -> Finding:
    controller, round_trip_ms = status.controller, status.counts.round_trip_ms
    if controller is None:
        state = serial_line.describe(status)
        return Finding("controller", "fail", state, _LINK_REMEDIES.get(state, f"mend the port; {_BUSY}"))
    if round_trip_ms is None:
        return Finding("controller", "fail", "it speaks but does not hear us", "check the wire to the controller's RX")
    if controller.accepts_bench or controller.accepts_uncalibrated:
        remedy = "take the opt-in out of the firmware before a real line"
        return Finding("controller", "warn", "it would move on bench or uncalibrated data", remedy)
    return Finding("controller", "ok", f"round trip {round_trip_ms:.0f} ms, {status.counts.damaged} damaged frames")
