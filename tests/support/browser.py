"""Chromium, and pages that fail their test on any console error or any request to another host."""

import contextlib
import shutil
from urllib.parse import urlsplit

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect, sync_playwright

WIDE, NARROW = {"width": 1360, "height": 900}, {"width": 375, "height": 740}
_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
_UNWANTED = "WebUIOmniboxPopup,WebUIOmniboxAimPopup,"  # They load with each window, at twice the cost of our page.
_UNWANTED += "SpareRendererForSitePerProcess,"  # One more process for each test, which it never uses.
# Chromium heeds only the last such flag, so this repeats what matters of Playwright's.
_UNWANTED += "AimEnabled,HttpsUpgrades,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,"
_UNWANTED += "PaintHolding,PreconnectToSearch,AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose"
_PATIENCE = 45_000


@contextlib.contextmanager
def chromium():
    expect.set_options(timeout=_PATIENCE)
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=[*_QUIET, f"--disable-features={_UNWANTED}"]
        )
        try:
            yield launched
        finally:
            launched.close()


# Playwright's own event loop runs for as long as this does, and no async test can run beside it.
@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def complaints():
    """A test that provokes some takes them out."""
    found = []
    yield found
    assert not found, found


@pytest.fixture
def page(browser, complaints):
    def note_request(request):
        if urlsplit(request.url).hostname != "127.0.0.1":
            complaints.append(f"request to {request.url}")

    with browser.new_context(viewport=WIDE, permissions=["clipboard-read", "clipboard-write"]) as context:
        context.set_default_timeout(_PATIENCE)
        context.on("console", lambda message: message.type == "error" and complaints.append(message.text))
        context.on("weberror", lambda failure: complaints.append(str(failure.error)))
        context.on("dialog", lambda dialog: (complaints.append(f"dialog {dialog.message}"), dialog.dismiss()))
        context.on("request", note_request)
        yield context.new_page()


def serious_findings(page):
    """What axe-core finds serious or critical."""
    page.evaluate(AXE_SCRIPT)
    return [
        (violation["id"], [node["html"][:200] for node in violation["nodes"][:3]])
        for violation in page.evaluate("axe.run({resultTypes: ['violations']}).then(results => results.violations)")
        if violation["impact"] in ("serious", "critical")
    ]


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth > document.documentElement.clientWidth")


def clipboard(page):
    return page.evaluate("navigator.clipboard.readText()")
