"""The live view, as the service sees it: start, publish, close.

The web server is a process of its own at low priority, so no viewer can hold the robot's interpreter lock.
"""

import ipaddress
import logging
import secrets
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from importlib.util import find_spec
from multiprocessing import Pipe
from typing import Self
from urllib.parse import urlencode

from robot_vision.errors import InputError
from robot_vision.frames.frame import Frame
from robot_vision.guidance.decision import Decision
from robot_vision.settings.devices import ViewSettings
from robot_vision.viewer.live_feed import Published, send_newest

log = logging.getLogger(__name__)


class LiveView:
    """Serves the newest frame at `url` until closed."""

    def __init__(self, settings: ViewSettings) -> None:
        if not find_spec("aiohttp"):
            raise InputError("the live view needs the 'view' extra: in the project's folder, pip install '.[view]'")
        self._newest: Published | None = None
        self._closing = False
        self._pipe, their_pipe = Pipe()
        with their_pipe, _listen(settings) as listener:
            host, port = listener.getsockname()[:2]
            address = ipaddress.ip_address(host)
            token = settings.token or (None if address.is_loopback else secrets.token_urlsafe(16))
            handles = listener.fileno(), their_pipe.fileno()
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "robot_vision.viewer.live_server", *map(str, handles)],
                stdin=subprocess.PIPE,  # closes however we end, and the server ends with it
                stdout=subprocess.DEVNULL,
                pass_fds=handles,
                process_group=0,  # Ctrl-C is for the service to handle
            )
        name = socket.gethostname() if address.is_unspecified else f"[{host}]" if address.version == 6 else host
        self.url = f"http://{name}:{port}/" + (f"?{urlencode({'token': token})}" if token else "")
        self._feeder = threading.Thread(target=self._feed, args=(token,), name="live view", daemon=True)
        self._feeder.start()

    def publish(self, frame: Frame | None, decision: Decision, link: str) -> None:
        """Keep these as the newest, uncopied: do not write to the pixels afterwards. Never waits."""
        self._newest = Published(frame.pixels if frame else None, decision, link, time.monotonic())

    def close(self) -> None:
        self._closing = True
        with self.process:
            self.process.kill()  # it holds nothing worth saving, and a viewer must not delay a shutdown
        self._feeder.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _feed(self, token: str | None) -> None:
        with self._pipe, suppress(EOFError, OSError):
            self._pipe.send(token)  # not an argument, which every user of the computer could read
            while True:
                self._pipe.recv_bytes()
                send_newest(self._pipe, self._newest)
        if not self._closing:
            log.warning("the live view has stopped; the robot carries on without it")


def _listen(settings: ViewSettings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        return socket.create_server((settings.host, settings.port), family=family)
    except (OSError, TypeError) as error:  # TypeError: a name that cannot be encoded
        raise InputError(f"the live view cannot listen on {settings.host} port {settings.port}: {error}") from error
