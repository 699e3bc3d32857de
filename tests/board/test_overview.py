"""The pages count what they show, and say what they leave out."""

import re
from decimal import Decimal

from playwright.sync_api import expect
from sqlalchemy import update

from hq_core.base.storage import preferences
from hq_core.model.budgets import Booking, Entry
from hq_core.model.goals import Goal
from hq_core.records.chat.proposals import propose
from hq_core.records.chat.questions import ask
from hq_core.rules.goals.proposals import PauseProposal
from hq_core.rules.inbox.answers import ask_owner
from tests.board import shop
from tests.board.test_pages import get
from tests.board.test_search import import_tasks
from tests.scene import PRODUCER

WIDTH = "document.documentElement.scrollWidth"


def add_goal(scene, name):
    with scene.db.write() as tx:
        tx.add(goal := Goal(name=name))
        tx.flush()
        return goal.id


def test_all_that_needs_the_owner_is_counted_once_and_shown_whole(reader, scene):
    add_goal(scene, "empty")
    scene.accepted(), scene.accepted()
    for _ in range(4):
        with scene.on(scene.say("a plan", goal_id=1)) as (tx, task):
            ask_owner(tx, task, PRODUCER, "Step one.\n" * 60 + "Shall I?", ["Yes", "No"])
    with scene.db.write() as tx:
        propose(tx, PauseProposal(goal_id=1, why="Nothing is left"))
    scene.dispatch()
    assert "Merge all" in scene.buttons()

    reader.goto("/")
    expect(reader.locator("#lane-owner .count")).to_have_text("7")
    reader.get_by_role("link", name="All 7").click()
    expect(reader.locator(".card")).to_have_count(7)
    expect(reader.locator(".card").first).to_contain_text("Nothing is left")
    expect(reader.locator(".card").last).to_contain_text("Shall I?")
    reader.goto("/?goal=empty")
    expect(reader.locator("#lane-owner")).to_have_count(0)
    expect(reader.locator(".empty")).to_contain_text("bot in Telegram, starting with #empty.")
    reader.get_by_role("link", name="All goals").click()
    expect(reader.locator(".card", has_text="#main")).to_have_count(7)
    expect(reader.locator(".standing")).to_have_count(2)


def test_the_owners_lane_has_each_item_on_one_page(scene):
    with scene.db.write() as tx:
        for n in range(22):
            ask(tx, PauseProposal(goal_id=1, why=""), f"Pause {n}?", {"y": "Yes"}, holds=False)
    name = scene.accepted()
    pages = [get(scene, f"/lanes/owner?page={n}").text for n in (1, 2)]
    assert [page.count('class="card"') for page in pages] == [20, 3]
    assert f"card-{name}" in pages[1]


def test_costs_of_all_goals_a_days_cost_and_a_runs_state_and_worst_case(reader, scene):
    other = add_goal(scene, "garden")
    shop.at_work(scene, scene.specify())
    run = shop.at_work(scene, scene.specify(scene.say(goal_id=other)))
    with scene.db.write() as tx:
        cut = update(Entry).filter_by(run_id=run.id, day=tx.now.date())
        tx.execute(cut.values(booking=Booking.ESTIMATED, usd=Decimal(3)))
    reader.goto("/costs?goal=*")
    expect(reader.locator("#shares-1 tr td:first-child")).to_have_text(["garden", "main"])
    expect(reader.locator(".days li").first).to_contain_text("Mar 4 $3.0")
    reader.get_by_role("link", name="Runs").click()
    for cell in ("≤ $", "hired", "#garden"):
        expect(reader.locator(f"#run-{run.id}").get_by_text(cell)).to_be_visible()
    expect(reader.locator("td", has_text="≤")).to_have_count(1)
    reader.get_by_role("link", name=run.name).click()
    expect(reader.locator("main")).to_contain_text("Up to $3.00 of this may not be billed")


def test_a_wide_graph_keeps_its_titles_and_marks_where_the_reader_came_from(reader, scene):
    scene.slots = 0
    whole = scene.say("many things")
    parts = [shop.split(scene, whole, f"Part {n}") for n in range(24)]
    reader.goto(f"/graph?around={whole}")
    expect(reader.locator("li[aria-current]")).to_contain_text(whole)
    expect(reader.locator("li[aria-current]")).to_be_in_viewport()
    expect(reader.locator(f"#node-{parts[-1]} a")).to_be_in_viewport(ratio=1)
    assert reader.evaluate(WIDTH) == reader.viewport_size["width"]


def test_a_closed_tasks_graph_shows_what_it_was_joined_to(scene):
    first = shop.merged(scene, scene.accepted())
    second = shop.merged(scene, scene.accepted(scene.specify(blocked_by=[first])))
    page = get(scene, f"/graph?around={second}").text
    assert f'"node-{first}"' in page and f'"node-{second}" aria-current' in page


def test_a_search_names_goals_and_says_where_it_stops(scene):
    import_tasks(scene, ["kettle"] * 50)
    page = get(scene, "/find?q=kettle").text
    assert "best matches" not in page and "#main" not in page
    scene.say("a kettle", goal_id=add_goal(scene, "garden"))
    page = get(scene, "/find?q=kettle").text
    assert "the 50 best matches" in page and "#garden" in page and page.count("#main") == 49


def test_russian_pages_fit_the_narrowest_phone(site, scene):
    run = shop.at_work(scene, scene.specify())
    with scene.db.write() as tx:
        preferences.LANGUAGE.set(tx, "ru")
    with site.reader(scene, "phone") as page:
        page.set_viewport_size({"width": 320, "height": 600})
        for path, text in {
            "/": "В работе",
            "/runs": run.name,
            f"/runs/{run.name}": "вызов Bash",
            "/tasks/T1": "программист",
            "/runs/nobody-1": "нет",
            "/costs": "4 мар.",
            "/nothing": "Такой страницы нет",
        }.items():
            page.goto(path)
            expect(page.locator("main")).to_contain_text(text)
            assert page.evaluate(WIDTH) == 320, path
            english = r"\b(filed|specified|hired|producer|owner|said)\b"
            assert not re.findall(english, page.inner_text("main").replace("producer-", "")), path
        tops = page.locator("header nav a").evaluate_all("all => all.map(a => a.offsetTop)")
        assert len(set(tops)) == 1
