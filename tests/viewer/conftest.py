import os
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

QUIET = [
    "--disable-gpu", "--disable-quic", "--no-first-run",
    "--disable-background-networking", "--disable-component-update", "--disable-sync",
]  # fmt: skip
SCREENS = {"desktop": {"width": 1280, "height": 900}, "phone": {"width": 360, "height": 740}}

expect.set_options(timeout=60_000)


# Not for the whole session: Playwright keeps an event loop running in this thread.
@pytest.fixture(scope="module")
def browser(tool):
    chromium = tool("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def page(browser):
    """A tab in which any script error fails the test."""
    with browser.new_context(viewport=SCREENS["desktop"]) as context:
        tab, errors = context.new_page(), []
        tab.set_default_timeout(60_000)
        tab.on("pageerror", lambda error: errors.append(error))
        yield tab
    assert not errors


@pytest.fixture(params=SCREENS)
def check_layout(request, page):
    """Runs a test at each screen width. Set SCREENSHOTS to a folder to keep the pictures."""
    page.set_viewport_size(SCREENS[request.param])

    def check(name):
        assert page.evaluate("document.documentElement.scrollWidth") <= SCREENS[request.param]["width"]
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"{name}-{request.param}.png"), full_page=True)

    return check
