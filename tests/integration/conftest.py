"""Real Chromium against the real server. SCREENSHOTS=folder keeps a picture of every page that is checked."""

import os
import shutil
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from integration import real
from playwright.sync_api import expect, sync_playwright
from standins import Server, running

from benchmarks.server import serving

SCREENS = {
    "desktop": {"viewport": {"width": 1280, "height": 800}},
    "phone": {"viewport": {"width": 375, "height": 720}, "has_touch": True, "is_mobile": True},
}
expect.set_options(timeout=20_000)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        path = os.environ.get("CHROMIUM") or shutil.which("chromium")
        yield playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])


@pytest.fixture(params=SCREENS)
def screen(request):
    return request.param


@pytest.fixture
def server(tmp_path, model_files):
    with serving(tmp_path / "home", PHOTOPLAY_QUIET_SECONDS="2") as running:
        yield running


@pytest.fixture
def new_page(browser, server, screen):
    """Each in a browser of its own. A script error or a breach of the security policy fails the test."""
    faults, contexts = [], []

    def new_page(screen=screen, **options):
        contexts.append(context := browser.new_context(base_url=server[0], **SCREENS[screen], **options))
        context.on("weberror", lambda error: faults.append(error.error))
        context.on(
            "console", lambda line: "Content Security Policy" in line.text and faults.append(line.text)
        )
        return context.new_page()

    yield new_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def check(screen):
    """In light and dark: no accessibility violation, no sideways scrolling, no broken picture."""

    def check(page, name):
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
            results = Axe().run(page, options={"resultTypes": ["violations"], "preload": False})
            assert results.violations_count == 0, f"{name}: {results.generate_report()}"
            if folder := os.environ.get("SCREENSHOTS"):
                page.screenshot(path=Path(folder, f"{screen}-{scheme}-{name}.png"), caret="initial")
        assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"], name
        assert (
            page.evaluate(
                "[...document.images].filter(i => i.complete && i.currentSrc && !i.naturalWidth).length"
            )
            == 0
        )

    return check


@pytest.fixture(scope="session")
def public_site():
    """What the PDS takes for https://photos.photoplay-tests.net. A test gives it its `app`."""
    with running(Server()) as site:
        yield site


@pytest.fixture(scope="session")
def pds(tmp_path_factory, public_site):
    with real.bluesky(tmp_path_factory.mktemp("pds"), public_site.url) as url:
        yield url


@pytest.fixture
def bluesky(pds):
    return real.BlueskyUser(pds)


@pytest.fixture
def snac(tmp_path):
    with real.snac(tmp_path / "snac") as server:
        yield server


@pytest.fixture
def mastodon_mock():
    with real.mastodon_mock() as server:
        yield server
