"""The live view's web server. LiveView starts it, and hands it a listening socket and a pipe."""

import asyncio
import ipaddress
import json
import math
import os
import secrets
import signal
import socket
import sys
import time
from multiprocessing.connection import Connection
from typing import Any

import cv2
from aiohttp import web
from aiohttp.typedefs import Handler

from robot_vision.viewer.focus import centre_patch, focus_score
from robot_vision.viewer.live_feed import Published, fetch_newest
from robot_vision.viewer.overlay import draw
from robot_vision.viewer.page import jpeg_url, render_page

REFRESH_S = 0.1  # however many viewers ask, the service is asked no more often
MAX_SIDE_PX = 960
NICENESS = 10
HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


class Site:
    def __init__(self, pipe: Connection, token: str | None) -> None:
        self._pipe = pipe
        self._token = token
        self._page = "".join(render_page("live", scripts=("decision", "live"), connects=True))
        self._state = b""
        self._state_s = -math.inf

    def application(self) -> web.Application:
        @web.middleware
        async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
            refusal = self._refusal(request)
            response = web.Response(status=403, text=refusal) if refusal else await handler(request)
            response.headers.update(HEADERS)
            return response

        application = web.Application(middlewares=[guard])
        application.add_routes([web.get("/", self._serve_page), web.get("/state", self._serve_state)])
        return application

    def _refusal(self, request: web.Request) -> str | None:
        if self._token:
            if not secrets.compare_digest(ascii(request.query.get("token", "")), ascii(self._token)):
                return "Open the address that the service logged, with its token."
        elif not _names_loopback(request):
            # Another site can point its own name at 127.0.0.1, and the browser would then let it read us.
            return "Open this page as localhost, or set view.token."
        if request.path != "/" and request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site"):
            return "Other sites may not use this page."
        return None

    async def _serve_page(self, request: web.Request) -> web.Response:
        return web.Response(text=self._page, content_type="text/html")

    async def _serve_state(self, request: web.Request) -> web.Response:
        if time.monotonic() - self._state_s >= REFRESH_S:
            self._state = json.dumps(_describe(fetch_newest(self._pipe))).encode()
            self._state_s = time.monotonic()
        return web.Response(body=self._state, content_type="application/json")


def _names_loopback(request: web.Request) -> bool:
    try:
        host = request.url.host or ""
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _describe(newest: Published | None) -> dict[str, Any] | None:
    if newest is None:
        return None
    pixels, decision, link, published_s = newest
    state = {"decision": decision.to_json(), "link": link, "age_s": time.monotonic() - published_s}
    if pixels is not None:
        state["picture"] = jpeg_url(draw(pixels, decision, captions=False, max_side_px=MAX_SIDE_PX))
        state["centre"] = jpeg_url(centre_patch(pixels), quality=92)
        state["focus"] = focus_score(pixels)
    return state


async def serve(listener: socket.socket, pipe: Connection) -> None:
    site = Site(pipe, token=pipe.recv())
    runner = web.AppRunner(site.application(), access_log=None)  # the log would hold the token
    await runner.setup()
    os.nice(NICENESS)  # only now: at low priority, starting up on a busy board could take a minute
    await web.SockSite(runner, listener).start()
    await asyncio.to_thread(sys.stdin.buffer.read)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # systemd signals both processes, and the service ends this one
    cv2.setNumThreads(1)
    asyncio.run(serve(socket.socket(fileno=int(sys.argv[1])), Connection(int(sys.argv[2]))))
