"""Real browsers on the built book, opened from `file://`. Run `make book` first."""

import os
import shutil
from functools import cache

import pytest
from playwright.sync_api import sync_playwright


def find(variable, command):
    path = shutil.which(os.environ.get(variable, command))
    assert path, f"Install {command}, or set {variable} to the browser's command."
    return path


@pytest.fixture(scope="session")
def playwright():
    with sync_playwright() as running:
        yield running


@pytest.fixture(scope="session")
def launch(playwright):
    @cache
    def launch_once(name):
        if name == "chromium":
            return playwright.chromium.launch(executable_path=find("CHROMIUM", "chromium"))
        # This channel drives an ordinary Firefox, and not Playwright's own build.
        return playwright.firefox.launch(
            channel="moz-firefox", executable_path=find("FIREFOX", "firefox-esr")
        )

    return launch_once


@pytest.fixture
def browser_name():
    """A module may override this, to run its tests in Firefox too."""
    return "chromium"


@pytest.fixture
def visit(launch, browser_name, request):
    """Open a page offline. The test fails on any script error, failed request or outside request."""
    html = request.config.rootpath / "_build" / "html"
    contexts, faults = [], []

    def check(sent):
        if not sent.url.startswith((html.as_uri(), "data:", "blob:")):
            faults.append(f"requested {sent.url}")

    def open_page(name, **options):
        contexts.append(launch(browser_name).new_context(offline=True, **options))
        page = contexts[-1].new_page()
        page.on("request", check)
        scripts_run = options.get("java_script_enabled", True)
        if scripts_run:
            page.on("requestfailed", lambda sent: faults.append(f"could not load {sent.url}"))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.goto(f"{html.as_uri()}/{name}")
        if scripts_run and page.locator(".explorer").count():
            page.wait_for_selector(".explorer.ready")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def phone():
    return {"viewport": {"width": 375, "height": 700}, "has_touch": True, "is_mobile": True}
