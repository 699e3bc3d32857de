"""An update keeps the reader's place."""

from playwright.sync_api import expect

from hq_core.model.goals import Goal
from hq_core.records.jobs.endings import DIED
from hq_core.rules.goals.lifecycle import rename_goal
from hq_core.rules.inbox.answers import ask_owner
from hq_core.rules.team.incarnations import end_incarnation
from tests.board.browser import update
from tests.board.conftest import app_of
from tests.scene import PRODUCER, transcribe

TO_THE_END = "document.documentElement.scrollHeight - scrollY - innerHeight"


def top_of(page, selector):
    return round(page.locator(selector).bounding_box()["y"])


def ask(scene, question):
    with scene.on(scene.say("a request")) as (tx, task):
        ask_owner(tx, task, PRODUCER, question, ["Yes", "No"])


def test_the_card_being_read_keeps_its_place_its_selection_and_the_focus(reader, scene):
    scene.slots = 0
    names = [scene.specify(title=f"Brew number {n}") for n in range(18)]
    reader.goto("/lanes/ready")
    card = f"#card-{names[9]}"
    reader.get_by_role("searchbox").fill("half a wo")
    reader.locator(f"{card} a").focus()
    reader.locator(f"{card} a").evaluate("a => getSelection().selectAllChildren(a)")
    reader.evaluate("scrollTo(0, 400)")
    before = top_of(reader, card)
    for name in names[:2]:
        with scene.on(name) as (_, task):
            task.priority, task.title = 4, "Sent down"
    update(reader, "Sent down")
    assert abs(top_of(reader, card) - before) <= 1
    assert reader.evaluate("String(getSelection())") == "T10 Brew number 9"
    expect(reader.locator(f"{card} a")).to_be_focused()
    expect(reader.get_by_role("searchbox")).to_have_value("half a wo")


def test_what_arrives_above_moves_nothing_but_is_seen_from_the_top(reader, scene):
    scene.slots = 0
    name = [scene.specify() for _ in range(5)][-1]
    reader.set_viewport_size(reader.viewport_size | {"height": 300})
    reader.goto("/")
    reader.locator(f"#card-{name}").scroll_into_view_if_needed()
    before = top_of(reader, f"#card-{name}")
    ask(scene, "Tea or coffee?")
    update(reader, "Tea or coffee?")
    assert abs(top_of(reader, f"#card-{name}") - before) <= 1
    reader.evaluate("scrollTo(0, 0)")
    ask(scene, "With milk?")
    update(reader, "With milk?")
    assert reader.evaluate("scrollY") == 0


def test_a_transcript_follows_at_its_end_and_otherwise_stays_also_after_back(reader, scene):
    run, said = scene.start(scene.specify()), 0

    def say(lines):
        nonlocal said
        with scene.db.write() as tx:
            transcribe(tx, run.id, [("said", f"step {said + n + 1}.") for n in range(lines)])
        said += lines
        return f"step {said}."

    say(95)
    reader.goto(f"/runs/{run.name}")
    assert reader.evaluate(TO_THE_END) < 2
    update(reader, say(30))
    assert reader.evaluate(TO_THE_END) < 2
    expect(reader.locator("#line-99")).to_be_attached()

    reader.locator("#line-60 summary").click()
    reader.locator("#line-70").evaluate("line => line.scrollIntoView()")
    update(reader, say(110))
    assert abs(top_of(reader, "#line-70")) <= 1
    with scene.db.write() as tx:
        end_incarnation(tx, run.id, DIED)
    update(reader, "its worker died")
    assert abs(top_of(reader, "#line-70")) <= 1

    reader.goto("/runs")
    reader.go_back()
    assert abs(top_of(reader, "#line-70")) <= 1
    expect(reader.locator("#line-60")).not_to_have_attribute("open", "")
    reader.get_by_text("Earlier lines").click()
    expect(reader.locator("#line-1")).to_be_attached()
    expect(reader.locator("#line-26")).to_be_in_viewport()


def test_a_renamed_goal_is_followed_and_a_changed_password_is_named(reader, scene, site):
    reader.goto("/?goal=main")
    with scene.db.write() as tx:
        rename_goal(tx, tx.get_one(Goal, 1), "лавка")
    update(reader, "лавка")
    assert reader.evaluate("decodeURI(location.search)") == "?goal=лавка"
    expect(reader.locator(".notice:visible")).to_have_count(0)
    reader.get_by_role("link", name="Runs").click()
    expect(reader.locator("h1")).to_have_text("Runs")
    reader.wait_for_load_state()

    site.app = app_of(scene, "another")
    update(reader, "sign in")
    expect(reader.locator("#offline")).to_be_hidden()
