"""Starting the service, keeping it turning, and stopping it cleanly."""

import logging
import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from robot_vision.errors import InputError
from robot_vision.frames.camera import Camera
from robot_vision.guidance.setup_files import setup_for
from robot_vision.recording.writer import Recorder
from robot_vision.service.camera_feed import CameraFeed
from robot_vision.service.footprint import lean_setup, warm_up_lean
from robot_vision.service.journal import logging_aside
from robot_vision.service.loop import Listener, Loop
from robot_vision.service.restraint import fitting_lens, missing_figures
from robot_vision.service.serial_line import SerialLine
from robot_vision.service.systemd import Notifier, recordings_folder
from robot_vision.settings.schema import Settings
from robot_vision.viewer.live import LiveView

log = logging.getLogger(__name__)


def serve(
    settings: Settings,
    model: Path | None,
    camera: Camera,
    port: str | None = None,
    record: Path | None = None,
    listener: Listener | None = None,
) -> None:
    """Run until SIGTERM, SIGINT or the end of a video. `port` and `record` take the place of the settings' own."""
    lens, no_lens = fitting_lens(settings, camera)
    uncalibrated = "; ".join(filter(None, (no_lens, missing_figures(settings))))
    setup = lean_setup(setup_for(settings, model, lens))
    warm_up_lean(setup)
    notifier = Notifier()

    with ExitStack() as stack:
        signals = stack.enter_context(_caught_signals())
        stack.enter_context(logging_aside())
        log.info("model %08x, pictures of %dx%d", setup.model.id, *camera.size_px)
        recorder = None
        if record or settings.recording.enabled:
            folder = record or recordings_folder(settings.recording)
            recorder = stack.enter_context(Recorder(folder, setup, "camera" if camera.live else "bench"))
            log.info("recording to %s", folder)
        view = _live_view(settings, stack)
        feed = stack.enter_context(CameraFeed(camera))
        # Entered last, so that the last stop leaves before anything slow is closed.
        line = SerialLine(port or settings.link.port, settings.link.baud)
        if recorder:
            stack.callback(lambda: recorder.add_serial(*line.take_traffic()))
        stack.enter_context(line)

        loop = Loop(setup, uncalibrated, feed, line, recorder, view, listener)
        notifier.ready()
        while not signals and loop.turn():
            if feed.stuck:
                raise SystemExit("robot-vision: the camera's driver hangs; leaving, to be started afresh")
            notifier.progress(loop.status)
        notifier.stopping()
        log.info("stopping: %s", signal.Signals(signals[0]).name if signals else "the video has ended")


def _live_view(settings: Settings, stack: ExitStack) -> LiveView | None:
    if not settings.view.enabled:
        return None
    try:
        view = stack.enter_context(LiveView(settings.view))
    except InputError as error:  # on the wire there may be no network to listen on
        log.warning("going on without the live view: %s", error)
        return None
    log.info("live view at %s", view.url)
    return view


@contextmanager
def _caught_signals() -> Iterator[list[int]]:
    caught: list[int] = []
    stops = (signal.SIGTERM, signal.SIGINT)
    before = [signal.signal(stop, lambda number, _: caught.append(number)) for stop in stops]
    try:
        yield caught
    finally:
        for stop, handler in zip(stops, before, strict=True):
            signal.signal(stop, handler)
