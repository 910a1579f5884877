import http.client
import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import replace
from urllib.parse import urlsplit

import cv2
import pytest
from playwright.sync_api import expect

from robot_vision.errors import InputError
from robot_vision.frames.frame import Frame
from robot_vision.guidance.decision import Decision
from robot_vision.settings.devices import ViewSettings
from robot_vision.viewer.live import LiveView
from tests.viewer.samples import DAMPER, MARKUP, clear, facing, texture

FRAME = Frame(texture(), 0, 0.0)
TOKEN = "a long token & ü"


@pytest.fixture(scope="module")
def view():
    with LiveView(ViewSettings(port=0)) as view:
        yield view


def get(view, path="/state", method="GET", **headers):
    with closing(http.client.HTTPConnection("127.0.0.1", urlsplit(view.url).port, timeout=60)) as connection:
        connection.request(method, path, headers=headers)
        response = connection.getresponse()
        return response.status, response.read()


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_it_listens_on_loopback_at_low_priority(view):
    assert urlsplit(view.url).hostname == "127.0.0.1"
    assert get(view)[0] == 200
    assert os.getpriority(os.PRIO_PROCESS, view.process.pid) == min(19, os.getpriority(os.PRIO_PROCESS, 0) + 10)


@pytest.mark.parametrize("method", ["POST", "PUT", "DELETE"])
def test_it_is_read_only(view, method):
    assert get(view, method=method)[0] == 405


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:9000", 200), ("[::1]:8080", 200), ("other.example", 403), ("127.0.0.1.example", 403), ("a:b", 403)],
)
def test_without_a_token_it_answers_only_to_loopback_names(view, host, status):
    assert get(view, Host=host)[0] == get(view, "/", Host=host)[0] == status


def test_other_sites_may_link_to_it_but_not_fetch_from_it(view):
    assert get(view, "/", **{"Sec-Fetch-Site": "cross-site"})[0] == 200
    assert get(view, **{"Sec-Fetch-Site": "cross-site"})[0] == 403


def test_a_token_guards_every_path(page):
    with LiveView(ViewSettings(port=0, token=TOKEN)) as view:
        for path in ("/", "/state", "/state?token=", "/state?token=%C3%BC"):
            assert get(view, path)[0] == 403
        assert get(view, f"/state?{urlsplit(view.url).query}", Host="robot.example")[0] == 200
        page.goto(view.url)
        expect(page.locator("#status")).to_have_text("no frame yet")


def test_beyond_loopback_there_is_always_a_token(monkeypatch):
    # The socket stays on loopback, and only says that it is not.
    monkeypatch.setattr(socket.socket, "getsockname", lambda self: ("0.0.0.0", socket.SocketType.getsockname(self)[1]))
    with LiveView(ViewSettings(port=0)) as view:
        assert get(view)[0] == 403
        assert get(view, f"/state?{urlsplit(view.url).query}")[0] == 200


def test_a_port_in_use_is_named(view):
    port = urlsplit(view.url).port
    with pytest.raises(InputError, match=f"port {port}"):
        LiveView(ViewSettings(port=port))


def test_publishing_never_waits_for_a_stuck_server(view):
    view.process.send_signal(signal.SIGSTOP)
    try:
        for index in range(10_000):
            view.publish(FRAME, clear(frame=index), "up")
    finally:
        view.process.send_signal(signal.SIGCONT)
    wait_for(lambda: (state := json.loads(get(view)[1])) and state["decision"]["frame"] == 9999)


def test_a_viewer_that_reads_nothing_does_not_hold_up_another(view):
    view.publish(FRAME, clear(), "up")
    with socket.create_connection(("127.0.0.1", urlsplit(view.url).port)) as stalled:
        stalled.sendall(b"GET /state HTTP/1.1\r\nHost: localhost\r\n\r\n" * 200)
        view.publish(FRAME, clear(), "still up")
        wait_for(lambda: b"still up" in get(view)[1])


def test_the_server_ends_with_a_killed_service():
    service = (
        "import os, urllib.request\n"
        "from robot_vision.viewer.live import LiveView, ViewSettings\n"
        "view = LiveView(ViewSettings(port=0))\n"
        "urllib.request.build_opener(urllib.request.ProxyHandler({})).open(view.url).read()\n"
        "os.kill(os.getpid(), 9)"
    )
    # This returns only once the server, which shares the service's standard error, has gone too.
    done = subprocess.run([sys.executable, "-c", service], capture_output=True, timeout=120)
    assert (done.returncode, done.stderr) == (-signal.SIGKILL, b"")


def test_the_page_shows_picture_decision_focus_and_link(view, page, check_layout):
    view.publish(FRAME, facing(DAMPER), "no controller")
    page.goto(view.url)
    expect(page.locator("#facts")).to_contain_text("no controller")
    expect(page.locator("#hint")).to_have_text("slow")
    expect(page.locator("#obstacles")).to_contain_text("damper 3 at 1.90 ± 0.06 m")
    expect(page.locator("#picture")).to_have_js_property("naturalWidth", 640)
    check_layout("live")

    sharp = page.inner_text("#focus")
    view.publish(replace(FRAME, pixels=cv2.blur(FRAME.pixels, (7, 7))), clear(), "up")
    expect(page.locator("#state")).to_have_text("clear")
    assert float(page.inner_text("#focus")) < float(sharp) == float(page.inner_text("#best"))
    page.click("#reset")
    expect(page.locator("#best")).to_have_text(page.inner_text("#focus"))


def test_a_missing_picture_is_not_replaced_by_an_old_one_and_text_stays_text(view, page):
    view.publish(FRAME, clear(), "up")
    page.goto(view.url)
    expect(page.locator("#picture")).to_be_visible()
    view.publish(None, Decision(1, 0.1, MARKUP, health="no_picture"), "up")
    expect(page.locator("#reason")).to_have_text(MARKUP)
    expect(page.locator("#picture")).to_be_hidden()


def test_an_old_decision_never_passes_for_a_live_one(page):
    with LiveView(ViewSettings(port=0)) as view:
        page.goto(view.url)
        wait_for(lambda: view.publish(FRAME, clear(), "up") or page.text_content("#status") == "live")
        expect(page.locator("#status")).to_contain_text("s old")
        expect(page.locator("#view")).to_have_css("filter", "grayscale(1)")
    expect(page.locator("#status")).to_have_text("no connection")
