import subprocess
from datetime import timedelta
from decimal import Decimal

import pytest
from sqlalchemy import update

from hq_core.base.errors import Refused
from hq_core.model.actors import HQ
from hq_core.model.budgets import Booking, Entry
from hq_core.model.delivery import Surface
from hq_core.model.tasks import State
from hq_core.model.team import Run
from hq_core.records.jobs.endings import Cause, Ending
from hq_core.records.tasks.transitions import Move
from hq_core.rules.blind_spots.board import uncovered
from hq_core.rules.blind_spots.findings import open_findings
from hq_core.rules.blind_spots.sources import list_source, listed_sources
from hq_core.rules.blind_spots.user_path import set_step
from hq_core.rules.blind_spots.walks import walk_of
from hq_core.rules.tasks.close import close
from hq_core.rules.team.incarnations import end_incarnation
from hq_core.wiring.jobs import abandon


class Repository:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        self.run("git init -qb main")
        self.commit("mkdir docs; echo 5 > docs/prices.md; echo no > pay.conf; echo hi > old.txt")

    def run(self, script):
        subprocess.run(["bash", "-ec", script], cwd=self.folder, check=True)

    def commit(self, script):
        who = "-c user.name=Owner -c user.email=owner@example.org -c commit.gpgsign=false"
        self.run(f"{script}; git add -A; git {who} commit -qm Change")


@pytest.fixture(autouse=True)
def shop(scene, tmp_path):
    made = Repository(tmp_path / "shop")
    with scene.db.write() as tx:
        tx.execute(update(Surface).values(location=str(made.folder)))
    return made


@pytest.fixture
def begun(scene, office):
    """The goal has had its first tact, and has nothing to do."""
    scene.say("hello")
    with office.tact() as tact:
        tact("answer", task="T1", text="Hello.")


def findings(scene):
    with scene.db.read() as tx:
        return [each.text for each in open_findings(tx, 1)]


def promise(scene, office, text, due="2030-06-01"):
    name = scene.say()
    with office.tact() as tact:
        tact("promise", text=text, due=due)
        tact("answer", task=name, text="Noted.")


def test_an_idle_goal_never_wakes(scene, office, begun):
    for _ in range(5):
        office.walk(days=9)
        assert office.is_idle()


def test_a_new_finding_wakes_one_tact_a_day_and_a_known_one_never(scene, office):
    promise(scene, office, "The offer for Acme")
    office.walk(hours=23)
    assert findings(scene) == [
        '"The offer for Acme" is promised for 2030-06-01 23:59, and no task keeps it.'
    ]
    assert office.is_idle()
    office.walk(hours=1)
    with office.tact() as tact:
        assert "The offer for Acme" in tact.opening
        tact("promise", text="The invoice", due="2030-06-02")
        with pytest.raises(Refused, match="at most 160 characters"):
            tact("promise", text="x" * 161, due="2030-06-02")
        tact("answer", task=tact.batch[0], text="Seen.")
    office.walk(hours=23)
    assert office.is_idle()
    office.walk(hours=1)
    with office.tact() as tact:
        tact("dismiss", findings=["F1"], reason="The owner sends it.")
        with pytest.raises(Refused, match="no finding"):
            tact("dismiss", findings=["F99"], reason="x")
        tact("answer", task=tact.batch[0], text="Seen.")
    for _ in range(3):
        office.walk(days=5)
        assert office.is_idle()
    assert [text.split('"')[1] for text in findings(scene)] == ["The invoice"]


def test_a_finding_that_an_ordinary_tact_was_handed_is_known(scene, office):
    promise(scene, office, "The offer for Acme")
    office.walk(hours=2)
    name = scene.say()
    with office.tact() as tact:
        assert 'F1 (promises): "The offer for Acme"' in tact.opening
        tact("answer", task=name, text="Yes.")
    office.walk(days=2)
    assert office.is_idle()


def test_a_crowd_of_findings_is_a_few_lines_and_one_tact(scene, office, begun):
    scene.slots = 0
    for _ in range(30):
        scene.specify()
    office.walk(days=8)
    with office.tact() as tact:
        tact("answer", task=tact.batch[0], text="Seen.")
    office.walk(days=2)
    assert office.is_idle()
    scene.say()
    with office.tact() as tact:
        assert tact.opening.count("could go on, but has been in open for 10 days") == 5
        assert "and 15 more" in tact.opening


def test_the_board_shows_what_is_stuck_and_the_backlog_nothing(scene, office):
    waiting = scene.accepted()
    scene.slots = 0
    shelved, dated, blocked, patient = (scene.say() for _ in range(4))
    split = scene.say("Hi! Fix the card form. Then write the launch post.")
    with office.tact() as tact:
        tact("plan", task=shelved, defer="backlog", why="No.")
        tact("plan", task=dated, defer="2030-06-01", why="June.")
        tact.specify(blocked, blocked_by=[shelved], title="Blocked")
        tact.specify(patient, blocked_by=[dated])
        tact.create(parent=split, covers="Fix the card form")
    office.walk(days=4)
    assert findings(scene) == [
        f'{blocked} "Blocked" waits for {shelved}, which is in the backlog with no date.',
        f'{waiting} "Accept card payments" has waited 4 days for the owner, '
        "who may not have seen the button.",
        f'No part of {split} covers these words: "Then write the launch post."',
    ]
    with office.tact() as tact:
        scene.wait(seconds=1)
        tact("cancel", task=blocked, reason="Dropped.")
    assert len(findings(scene)) == 2


def test_a_quotation_covers_every_sentence_that_it_touches():
    text = "Mend the  card form now.\nWrite the launch post. Send it to every reader!"
    assert uncovered(text, ["card form now. write"]) == ["Send it to every reader!"]


def test_a_promise_is_overdue_unless_its_task_is_done(scene, office):
    kept, late, folded = scene.say(), scene.say(), scene.say()
    with office.tact() as tact:
        for name in (kept, late, folded):
            tact("promise", text=f"About {name}", due="2030-03-05", task=name)
        tact.specify(kept, surface=None)
        tact.specify(late)
        tact("fold", task=folded, into=late)
    scene.submit(scene.start(kept), paths=())
    scene.accept(kept)
    office.walk(days=1)
    assert findings(scene) == []
    office.walk(days=1)
    assert findings(scene) == [
        f'"About {name}" was promised for 2030-03-05 23:59, and T2 is still in working.'
        for name in (late, folded)
    ]


def test_money_is_held_against_the_registry(scene, office):
    run = scene.start(scene.specify())
    scene.slots = 0
    with scene.db.write() as tx:
        place = {"run_id": run.id, "goal_id": 1, "task_id": 1, "round": 0, "start_up": False}
        when = {"day": scene.now.date(), "at": scene.now}
        for booking, usd in [(Booking.SETTLED, 19), (Booking.ESTIMATED, 2)]:
            tx.add(Entry(**place, **when, booking=booking, usd=Decimal(usd)))
        end_incarnation(tx, run.id, Ending(Cause.INTERRUPTED, "a restart"))
    office.walk(hours=1)
    assert findings(scene) == [
        "$2.00 of coder-1's cost is a worst-case guess, as its requests were cut off.",
        "$21.00 went on runs for T1 that left no comment and no change.",
        "Roles have spent $21.00 in a week in which no work was accepted.",
    ]
    with scene.db.write() as tx:
        tx.execute(update(Run).values(usd=3))
    office.walk(hours=1)
    assert findings(scene)[-1] == "The ledger has $21.00 for coder-1, and the registry $3.00."


def test_sources_are_new_moved_or_gone_until_dismissed(scene, office, shop, begun):
    with scene.db.write() as tx:
        list_source(tx, walk_of(tx, 1, 1), "./docs/", "Policies")
        list_source(tx, walk_of(tx, 1, 1), "docs/prices.md", "The price list")
    office.walk(hours=1)
    assert findings(scene) == []
    own = scene.specify()
    scene.submit(scene.start(own), paths=["ours/a.txt"])
    scene.check()
    scene.accept(own)
    with scene.on(own) as (tx, task):
        close(tx, task, Move.MERGE, HQ)
    shop.commit(
        "mkdir ours; echo a > ours/a.txt; git mv docs/prices.md цены.md; git rm -q old.txt;"
        "echo b > docs/refunds.md"
    )
    office.walk(days=1)
    assert sorted(findings(scene)) == [
        "On shop, docs/prices.md has moved to цены.md.",
        "shop has a new docs/refunds.md, which none of your tasks made.",
        "shop no longer has old.txt.",
    ]
    with office.tact() as tact:
        tact("dismiss", findings=["F1", "F2", "F3"], reason="The owner tidied up.")
        tact("answer", task=tact.batch[0], text="Seen.")
    for _ in range(2):
        office.walk(days=1)
        assert findings(scene) == []
    with scene.db.read() as tx:
        assert listed_sources(tx, 1)[1] == ("shop", "цены.md", "The price list")


def test_a_step_that_fails_is_found_and_a_relapse_is_new(scene, office, shop, begun):
    with scene.db.write() as tx:
        set_step(tx, 1, "opens the shop", tx.get(Surface, 1), "cp pay.conf seen", None)
        set_step(tx, 1, "pays", tx.get(Surface, 1), "cat seen; grep -q yes seen", None)
    for _ in range(2):
        office.walk(days=1)
        assert findings(scene) == [
            '"pays" fails on the base: `cat seen; grep -q yes seen` exits with 1. no'
        ]
        with office.tact() as tact:
            tact("answer", task=tact.batch[0], text="Seen.")
        shop.commit("echo yes > pay.conf")
        office.walk(days=1)
        assert findings(scene) == []
        shop.commit("echo no > pay.conf")


def test_a_role_is_called_to_a_step_once_while_nothing_is_merged(scene, office, begun):
    with scene.db.write() as tx:
        set_step(tx, 1, "finds the shop", None, None, "researcher")
    office.walk(days=1)
    with office.tact() as tact:
        assert "make a task for the researcher" in tact.opening
        tact.specify(trial := tact.batch[0])
    with scene.on(trial) as (tx, task):
        task.state, task.moved_at = State.DONE, tx.now  # on a surface, with nothing to merge
    office.walk(days=30)
    assert office.is_idle()


def test_a_walk_that_fails_is_shown_but_wakes_nobody(scene, office, begun):
    scene.dispatch()
    scene.now += timedelta(days=2)
    job = scene.claim("walk")
    with scene.db.write() as tx:
        abandon(tx, job, Ending(Cause.OUTAGE, "no network"))
    assert findings(scene) == ["The last walk failed, so findings may be old: no network"]
    assert scene.claim("walk") is None
    assert office.is_idle()
    office.walk(hours=1)
    assert findings(scene) == []
