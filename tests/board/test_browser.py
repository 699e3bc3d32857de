"""The pages in real Chromium."""

from playwright.sync_api import expect

from hq_core.base.storage import preferences
from hq_core.records.tasks.records import add_comment
from tests.board import shop
from tests.board.browser import PHONE, new_page
from tests.board.conftest import served
from tests.scene import PRODUCER, transcribe

MARKUP = '<img src=x onerror=alert(1)> {{ 7*7 }} http://localhost/"><img/src=y> ' + "W" * 120
PAGES = (
    "/", "/lanes/owner", "/graph", "/find?q=onerror", "/tasks/T1",
    "/runs", "/runs/coder-1", "/costs",
)  # fmt: skip


def test_on_a_phone_text_stays_text_fits_and_nothing_else_is_fetched(browser, scene):
    name = shop.offered(scene, scene.specify(scene.say(MARKUP), title=MARKUP, outcome=MARKUP))
    with scene.on(name) as (tx, task):
        add_comment(tx, task, PRODUCER, "comment", MARKUP)
        transcribe(tx, 1, [("said", MARKUP)])
        preferences.LANGUAGE.set(tx, "ru")
    page, asked, errors = new_page(browser, PHONE), [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("console", lambda message: errors.append(message.text))
    with served(scene) as url:
        for path in PAGES:
            assert page.goto(url + path).ok
            assert "<img src=x onerror=alert(1)> {{ 7*7 }}" in page.inner_text("main"), path
            assert page.locator("img").count() == 0, path
            assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"], path
        paper = "getComputedStyle(document.body).backgroundColor"
        light = page.evaluate(paper)
        page.emulate_media(color_scheme="dark")
        assert (light, page.evaluate(paper)) == ("rgb(245, 246, 248)", "rgb(17, 19, 22)")
        page.close()
    assert errors == [] and all(each.startswith(url) for each in asked)


def test_a_page_updates_by_itself_keeps_what_is_open_and_says_when_hq_is_gone(browser, scene):
    name, page = scene.in_review(), new_page(browser)
    page.clock.install()
    with served(scene) as url:
        page.goto(url)
        page.get_by_role("link", name="Accept card payments").click()
        page.locator("#check-1 summary").click()
        scene.accept(name)
        page.clock.run_for(3_000)
        expect(page.locator(".status")).to_contain_text("waits for your tap")
        expect(page.locator("#check-1")).to_have_attribute("open", "")
        expect(page.locator("#offline")).to_be_hidden()
    page.clock.run_for(3_000)
    expect(page.locator("#offline")).to_be_visible()
