"""Goals, roles, models, hosts, skills, settings and budgets, from the chat."""

import pytest

from hq_core.base.errors import Refused
from hq_core.model.skills import Skill
from hq_core.records.budgets.allowances import monthly_budget
from hq_core.records.budgets.prices import set_price
from hq_core.records.chat.settings import change_setting, current_settings
from hq_core.records.jobs.endings import DIED
from hq_core.wiring.jobs import abandon

LAWYER = {"role": "lawyer", "lens": "Reads contracts.", "brief": "Read.\nFor: everyone"}


def test_a_new_role_is_shown_whole_and_made_only_by_the_tap(desk):
    line = desk.propose("role", **LAWYER, tools="Read, Write", usd=1.5, hosts=["law.example"])
    assert line.splitlines() == [
        "Add the role lawyer to main?",
        "What it is for: Reads contracts.",
        "Tools: Read, Write",
        "Hosts that it may reach and send data to: law.example",
        "Budget of one run: $1.50",
        "Its instructions:",
        "│ Read.",
        "│ For: everyone",
    ]
    with pytest.raises(Refused):
        desk.role("lawyer")
    assert "lawyer is ready" in desk.agree()
    assert desk.role("lawyer").body == LAWYER["brief"]
    assert "Read.\nFor" in desk.call("look", what="setup", words="lawyer")
    assert "hosts law.example" in desk.call("look", what="setup")
    desk.propose("remove", what="role", name="lawyer")
    assert not desk.role("lawyer").retired
    desk.agree()
    assert desk.role("lawyer").retired


def test_a_model_and_a_host_change_nothing_else(scene, desk):
    with scene.db.write() as tx:
        set_price(tx, "tiny", 0, 0)
    before = desk.role("coder")
    assert desk.propose("model", role="coder", model="tiny").endswith("?\nModel: — → tiny")
    desk.agree()
    for host in ("a.example", "b.example"):
        desk.propose("host", role="coder", hosts=host)
        desk.agree()
    changes = {"model": "tiny", "hosts": ("a.example", "b.example"), "version": 3}
    assert desk.role("coder") == before.model_copy(update=changes)


def test_a_line_that_has_gone_stale_is_shown_again(desk):
    desk.propose("role", role="coder", hosts=["a.example"])
    stale = desk.asking()
    desk.propose("host", role="coder", hosts=["b.example"])
    desk.agree()
    desk.scene.press(stale.buttons[0][1])
    assert desk.work().endswith("b.example → a.example")
    assert desk.role("coder").hosts == ("b.example",)


def test_the_button_comes_back_when_its_worker_dies(scene, desk):
    desk.propose("role", **LAWYER)
    scene.tap("Do it")
    job = scene.claim("proposal")
    with scene.db.write() as tx:
        abandon(tx, job, DIED)
    assert desk.asking().text.startswith("That did not work.")
    assert "lawyer is ready" in desk.agree()


@pytest.mark.parametrize(
    ("kind", "fields", "why"),
    [
        ("model", {"role": "coder", "model": "no-such"}, "knows no model"),
        ("model", {"role": "codr", "effort": "high"}, "no role 'codr'"),
        ("host", {"role": "producer", "hosts": ["a.example"]}, "reaches no host"),
        ("role", {"role": "coder", "tools": ["Agent"]}, "No role can have"),
        ("role", {"role": "coder", "read_only": False}, "nothing would change"),
        ("role", LAWYER | {"role": "Юрист"}, "cannot name a role"),
        ("role", {"role": "coder", "on_workers": ["A"]}, "no field on_workers"),
        ("skill", {"url": "/etc"}, "hq skill add"),
        ("skill", {"url": "file:///etc"}, "hq skill add"),
        ("mcp", {"name": "x", "url": "npx server"}, "no server's address"),
        ("mcp", {"name": "x", "url": "https://a.example/${HQ_FORGE_TOKEN_X}"}, "only to its forge"),
        ("mcp", {"name": "x", "url": "https://a.example", "roles": "researcher"}, "could leak"),
        ("lookup", {"name": "x", "secret": "postgresql://a"}, "capital letters"),
        ("setting", {"name": "digest", "value": "25:00"}, "25:00"),
        ("budget", {"usd": 5, "per": "week"}, "day, month"),
        ("goal", {"name": "main"}, "give its purpose"),
        ("remove", {"what": "role", "name": "reviewer"}, "cannot be removed"),
    ],
)
def test_what_could_not_be_made_is_not_shown(scene, desk, kind, fields, why):
    with pytest.raises(Refused, match=why):
        desk.propose(kind, **fields)
    assert not scene.buttons()


def test_a_written_skill_is_installed_and_given(scene, desk):
    fields = {"name": "Tea Letter", "description": 'For "letters": short', "roles": ["writer"]}
    assert "│ Be warm." in desk.propose("new_skill", **fields, text="Be warm.")
    with scene.db.read() as tx:
        assert tx.get(Skill, "tea-letter") is None
    desk.agree()
    assert '- tea-letter: For "letters": short' in desk.role("writer").body
    assert desk.propose("new_skill", **fields, text="Be brief.").startswith("Rewrite")


def test_a_goal_is_started_with_its_plan_and_then_changed(scene, desk, office):
    assert "Purpose: Tell people" in desk.propose("goal", name="Blog", purpose="Tell people")
    assert "blog" not in office.type("/goal")
    desk.agree()
    with office.tact() as tact:
        assert "Goal: blog. Tell people" in tact.opening and 'kind "plan"' in tact.opening
        tact("answer", task=tact.batch[0], text="-")
    desk.propose("goal", name="blog", new_name="news", state="paused")
    desk.agree()
    assert "news: 0 under way, paused" in office.type("/goal")


def test_a_setting_and_the_months_budget(scene, desk):
    with scene.db.write() as tx:
        change_setting(tx, "language", "ru")
    line = desk.propose("setting", name="quiet", value="23-7")
    assert line == "Изменить тихие часы: выключено → 23:00-07:00?"
    with scene.db.read() as tx:
        assert current_settings(tx)["quiet"] == "off"
    desk.agree()
    assert "с $300.00 на $50.00" in desk.propose("budget", usd="$50", per="month")
    desk.agree()
    with scene.db.read() as tx:
        assert (current_settings(tx)["quiet"], monthly_budget(tx)) == ("23:00-07:00", 50)


def test_budgets_are_set_and_shown_with_no_model(scene, office, monkeypatch):
    monkeypatch.setenv("HQ_HOME", str(scene.settings.home))
    office.add_goal("blog")
    office.type("/budget month 0")
    name = scene.say()
    assert office.is_idle()
    scene.tap("Wait")
    for line in ("месяц 50", "day 7,50 #blog", "task $4", f"{name} 8", "coder 3"):
        office.type(f"/budget {line}")
    assert not office.is_idle()
    shown = office.type("/budget")
    for part in ("month: $0.00 of $50.00", "blog: $0.00 of $7.50", "Each task: up to $4.00"):
        assert part in shown
    assert "T1: $0.00 of $8.00" in shown and "coder $3.00" in shown
    for wrong in ("month", "month -5", "50", "week 5", "month 5 6", "T99 5"):
        with pytest.raises(Refused):
            office.type(f"/budget {wrong}")
    assert office.type("/budget") == shown
