"""The system's own Chromium, driven by Playwright."""

import shutil
from contextlib import closing, contextmanager

from playwright.sync_api import sync_playwright

from tests.board.conftest import ADMIN

DESKTOP, PHONE = {"width": 1280, "height": 760}, {"width": 375, "height": 740}


@contextmanager
def chromium():
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
    assert found, "These tests need Chromium on the PATH: apt-get install chromium"
    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=found)) as browser,
    ):
        yield browser


def new_page(browser, viewport=DESKTOP, **options):
    credentials = dict(zip(("username", "password"), ADMIN, strict=True))
    return browser.new_page(viewport=viewport, http_credentials=credentials, **options)
