import shutil

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=["--disable-gpu", "--disable-quic"]
        )


@pytest.fixture
def open_page(browser, tmp_path):
    """Opens page.html, and fails the test on any script error or request for another file."""
    problems, address = [], (tmp_path / "page.html").as_uri()
    with browser.new_context(viewport={"width": 900, "height": 700}) as context:

        def open_page():
            page = context.new_page()
            page.on("pageerror", lambda error: problems.append(error))
            page.on("console", lambda message: problems.append(message.text))
            page.on("request", lambda sent: sent.url == address or problems.append(sent.url))
            page.goto(address)
            return page

        yield open_page
    assert problems == []
