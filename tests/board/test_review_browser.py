"""Reviewing and acting in real Chromium, at a phone's width and a desktop's."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

from hq_core.base.storage.vault import read_secret
from hq_core.records.chat.secret_requests import open_request, request_secret
from hq_core.records.delivery.operations import operations_of
from hq_core.records.inbox.owner_input import owner_input
from hq_core.rules.inbox.answers import ask_owner
from hq_core.views.review.as_file import review_as_file
from tests.board.browser import PHONE, update
from tests.board.changes import AFTER, BEFORE, SUMMARY, change_of, offer, picture, send_back
from tests.scene import PRODUCER


@pytest.fixture(scope="module")
def change(tmp_path_factory):
    return change_of(tmp_path_factory.mktemp("change"), BEFORE, AFTER)


def file_of(page, path):
    return page.locator(f'.file[data-path="{path}"]')


def tap(page, label):
    page.get_by_role("button", name=label, exact=True).first.click()


def told(scene, name):
    with scene.on(name) as (tx, task):
        return [(part.is_owners, part.text) for part in owner_input(tx, task).parts]


def merges(scene):
    with scene.on("T1") as (tx, task):
        return [each.arguments["submission"] for each in operations_of(tx, task)]


def assert_is_a_whole_review(page):
    parts = ("#told", "#summary", "#checks", "#attached", "#file-list", ".file")
    tops = [page.locator(part).first.bounding_box()["y"] for part in parts]
    assert tops == sorted(tops) and SUMMARY in page.inner_text("#summary")
    assert page.locator("#file-list li a").all_inner_texts() == list(AFTER)
    closed = [each.get_attribute("data-path") for each in page.locator(".file:not([open])").all()]
    assert closed == ["data/prices.csv", "uv.lock"]
    assert page.locator("img").evaluate("picture => picture.naturalWidth") == 600
    page.locator("#check-1 summary").click()
    assert page.inner_text("#check-1 pre") == "3 passed <b>\n100%"
    expect(page.locator("#check-1 .ansi-2")).to_have_css("color", "rgb(35, 122, 55)")
    page.locator("#file-list").get_by_role("link", name="shop/refunds.py").click()
    refunds = file_of(page, "shop/refunds.py")
    expect(refunds.locator("mark")).to_have_text(["!=", ">"])
    expect(refunds).to_be_in_viewport()
    expect(refunds.locator(".k").first).to_have_css("color", "rgb(111, 66, 193)")
    file_of(page, "uv.lock").locator("summary").click()
    expect(file_of(page, "uv.lock").locator(".added")).to_have_text("two")
    assert page.locator("html").evaluate("html => html.scrollWidth") == page.viewport_size["width"]
    long_line = file_of(page, "shop/long.py").locator("code").last
    assert "<img src=x" in long_line.inner_text() and long_line.bounding_box()["height"] > 40


def test_the_page_shows_a_whole_review_and_merges_it(reader, scene, change):
    offer(scene, change, attached={"page.png": picture()})
    errors = []
    reader.on("console", lambda message: errors.append(message.text))
    reader.on("pageerror", errors.append)
    reader.goto("/tasks/T1")
    assert_is_a_whole_review(reader)
    reader.locator("#decision").get_by_role("button", name="Merge").click()
    expect(reader.locator("#said")).to_have_text("Merging…")
    update(reader, "asked to merge")
    expect(file_of(reader, "uv.lock").locator(".added")).to_be_visible()
    assert merges(scene) == [1] and errors == []


def test_the_file_is_the_same_review_and_needs_nothing_else(browser, scene, change, tmp_path):
    with scene.on(offer(scene, change, attached={"page.png": picture()})) as (tx, task):
        made = review_as_file(tx, task)
    (file := tmp_path / "T1.html").write_bytes(made.content)
    with closing(browser.new_page(viewport=PHONE, java_script_enabled=False)) as page:
        asked = []
        page.on("request", lambda request: asked.append(request.url))
        page.goto(file.as_uri())
        assert_is_a_whole_review(page)
    assert made.is_whole and asked == [file.as_uri()]


def test_remarks_outlast_a_newer_commit_whose_merge_the_old_button_is_not(reader, scene, change):
    offer(scene, change)
    reader.goto("/tasks/T1")
    commit = file_of(reader, "uv.lock").get_attribute("data-commit")
    reader.locator("#file-list").get_by_role("link", name="shop/refunds.py").click()
    file_of(reader, "shop/refunds.py").locator(".added i").click()
    reader.keyboard.type("zero too")
    reader.fill("#changes-text", "Almost.\nTwo things.")
    send_back(scene, "T1")
    offer(scene, change, "T1", summary="The second try.")
    update(reader, "coder-2")
    tap(reader, "Merge")
    expect(reader.locator("#said")).to_contain_text("out of date")
    tap(reader, "Ask for changes")
    expect(reader.locator("#summary")).to_contain_text("The second try.")
    assert told(scene, "T2") == [
        (True, "Almost.\nTwo things."),
        (False, f"shop/refunds.py:2 @ {commit}\n+    if amount > order.paid:"),
        (True, "zero too"),
    ]
    assert scene.task("T2").about_id == 1 and merges(scene) == []
    assert scene.messages()[-1].text.endswith(f"shop/refunds.py:2 @ {commit}\nzero too")
    assert reader.input_value("#changes-text") == "" and reader.locator(".remark").count() == 0


def test_questions_are_answered_on_the_board_and_the_chat_follows(reader, scene):
    for words in ("free delivery", "gift cards"):
        with scene.on(scene.say(words)) as (tx, task):
            ask_owner(tx, task, PRODUCER, f"From what total for {words}?", ["€40", "€60"])
    reader.goto("/")
    reader.locator("#card-T2 textarea").fill("Only from €75")
    tap(reader, "€60")
    expect(reader.locator("#card-T1 button")).to_have_count(0)
    tap(reader, "Answer")
    expect(reader.locator("main button")).to_have_count(0)
    first, second, echo = scene.messages()
    assert first.text.endswith("→ €60") and first.buttons == second.buttons == []
    assert echo.text == "Your answer on T2:\nOnly from €75"
    assert told(scene, "T2")[-1] == (True, "Only from €75")


def test_a_task_is_stopped_resumed_and_cancelled(reader, scene):
    scene.start(scene.specify())
    reader.goto("/tasks/T1")
    tap(reader, "Stop")
    tap(reader, "Resume")
    expect(reader.locator("#stop")).to_be_visible()
    reader.get_by_text("Cancel the task").click()
    tap(reader, "Yes, cancel T1")
    expect(reader.locator(".status .badge")).to_have_text("cancelled")
    assert {"stopped", "resumed", "cancelled"} <= set(scene.history("T1"))
    assert [each.text.partition(",")[0] for each in scene.messages()] == [
        "T1 is stopped", "T1 goes on.", "T1 is cancelled: Accept card payments",
    ]  # fmt: skip


def test_a_secret_is_typed_kept_and_shown_nowhere(reader, scene):
    with scene.db.write() as tx:
        request_secret(tx, "HQ_SECRET_MAIL", "MAIL")
    reader.goto("/secrets")
    reader.locator(".owner input[type=password]").fill("**пароль** & more")
    tap(reader, "Save")
    expect(reader.locator("#kept")).to_contain_text("MAIL")
    reader.fill("#new-name", "sales url")
    reader.fill("#new-value", "second")
    tap(reader, "Save")
    expect(reader.locator("#said")).to_contain_text("capital letters")
    reader.fill("#new-name", "sales_url")
    tap(reader, "Save")
    expect(reader.locator("#kept")).to_contain_text("SALES_URL")
    with scene.db.read() as tx:
        kept = [read_secret(tx, scene.settings, f"HQ_SECRET_{n}") for n in ("MAIL", "SALES_URL")]
        assert kept == ["**пароль** & more", "second"] and open_request(tx) is None
    assert [each.text for each in scene.messages()[1:]] == ["MAIL is saved.", "SALES_URL is saved."]
    assert "second" not in reader.content() and reader.input_value("#new-value") == ""
