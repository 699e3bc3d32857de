"""The system's own Chromium, driven by Playwright."""

import shutil
from contextlib import closing, contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.board.conftest import ADMIN, app_of

DESKTOP, PHONE = {"width": 1280, "height": 760}, {"width": 375, "height": 740}
expect.set_options(timeout=30_000)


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


class Site:
    """One server and one application for all the tests, showing the scene of the one at hand."""

    url = app = None

    def __init__(self, browser):
        self._browser, self._known = browser, None

    def __call__(self, environ, respond):
        return self.app(environ, respond)

    def show(self, scene):
        self._known = self._known or app_of(scene)
        self.app = self._known
        # The templates stay compiled, and only the database changes.
        self.app.config.update(app_of(scene).config)

    @contextmanager
    def reader(self, scene, size, **options):
        self.show(scene)
        viewport = {"phone": PHONE, "desktop": DESKTOP}[size]
        with closing(new_page(self._browser, viewport, base_url=self.url, **options)) as page:
            yield page


def update(page, until):
    """Has the page ask again, and waits for the text `until`."""
    page.evaluate("document.dispatchEvent(new Event('hq:refresh'))")
    expect(page.locator("body")).to_contain_text(until, use_inner_text=True)
