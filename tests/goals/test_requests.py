import pytest

from hq_core.base.errors import Refused
from hq_core.model.actors import HQ, OWNER
from hq_core.model.tasks import State
from hq_core.records.goals.find_goal import find_goal
from hq_core.records.sources.kinds import Script
from hq_core.records.tasks.records import comments_of
from hq_core.records.tasks.transitions import Move
from hq_core.rules.sources.lifecycle import add_source
from hq_core.rules.tasks.close import cancel, close
from hq_core.views.tasks.waits_for import WaitKind, waits_for
from tests.sources.conftest import send

ASKING, ITEM, REPLY = "T1", "T2", "T3"


def ask(tact, task, goal="blog", deadline="2030-03-06"):
    return tact("request", task=task, goal=goal, aim="A slogan", signs="Short", deadline=deadline)


@pytest.fixture
def asked(scene, office):
    office.add_goal("blog")
    scene.say()
    with office.tact() as tact:
        ask(tact, ASKING)
        tact.specify(ASKING)


def comments(scene, name):
    with scene.on(name) as (tx, task):
        return [each.text for each in comments_of(tx, task)]


def test_the_task_waits_and_the_answer_comes_back(scene, office, asked):
    with office.tact() as tact:
        assert (tact.run.goal_id, tact.batch) == (2, [ITEM])
        for part in ("Aim: A slogan", "answer: Short", "2030-03-06 23:59", "the goal main"):
            assert part in tact.opening
        for tool, arguments in [("cancel", {"reason": "x"}), ("plan", {"priority": 0})]:
            with pytest.raises(Refused, match="no task"):
                tact(tool, task=ASKING, **arguments)
        with scene.on(ASKING) as (tx, task):
            assert waits_for(tx, task).on is WaitKind.TASK
        tact("answer", task=ITEM, text="Tea for two.")
    with office.tact() as tact:
        assert (tact.run.goal_id, tact.batch) == (1, [REPLY])
        assert "Tea for two." in tact.opening
        assert scene.task(ASKING).state is State.OPEN
        tact("answer", task=REPLY, text="Use it.")
    assert scene.start(ASKING)
    assert comments(scene, ASKING) == ["Tea for two.", "Use it."]
    assert office.is_idle()


def test_a_request_that_became_work_comes_back_with_its_files(scene, office, asked):
    with office.tact() as tact:
        part = tact.create(parent=ITEM, surface=None, role="writer")
    scene.submit(scene.start(part), paths=(), files={"slogan.md": "Чай вдвоём".encode()})
    for name in (part, ITEM):
        with office.tact() as tact:
            assert tact.batch == [name]
            tact("accept", task=name, reason="It is short.")
    with office.tact() as tact:
        assert tact.batch == [REPLY]
        assert "It is short." not in tact.opening, "a reason is for the record"
    assert "The file slogan.md:\nЧай вдвоём" in comments(scene, ASKING)[0]


def test_a_request_that_was_folded_comes_back_with_the_survivor(scene, office, asked):
    survivor = scene.say("a slogan, please", goal_id=2)
    with office.tact() as tact:
        tact("fold", task=ITEM, into=survivor)
        scene.dispatch()
        assert scene.task(REPLY).not_before
        tact("show_task", task=survivor)
        tact("answer", task=survivor, text="Tea for two.")
    with office.tact() as tact:
        assert "Tea for two." in tact.opening


@pytest.mark.parametrize(
    ("tool", "arguments", "news"),
    [
        ("cancel", {"reason": "Not ours."}, "Not ours."),
        ("plan", {"defer": "backlog", "why": "Later."}, "blog has put off"),
    ],
)
def test_a_refusal_comes_back(office, asked, tool, arguments, news):
    with office.tact() as tact:
        tact(tool, task=ITEM, **arguments)
    with office.tact() as tact:
        assert tact.batch == [REPLY]
        assert news in tact.opening
        tact("answer", task=REPLY, text="Do without.")
    assert office.is_idle()


def test_archiving_the_other_goal_is_a_refusal(office, asked):
    office.type("/goal archive blog")
    with office.tact() as tact:
        assert "blog has refused" in tact.opening


def test_a_missed_deadline_comes_back_once_and_so_does_the_late_reply(scene, office, asked):
    office.type("/goal pause blog")
    scene.wait(days=2, hours=14)
    assert office.is_idle()
    scene.wait(hours=1)
    with office.tact() as tact:
        assert "blog has missed the deadline" in tact.opening
        tact("answer", task=REPLY, text="Do without.")
    scene.wait(days=1)
    assert office.is_idle()
    office.type("/goal resume blog")
    with office.tact() as tact:
        tact("answer", task=ITEM, text="Tea for two.")
    with office.tact() as tact:
        assert "It comes late" in tact.opening


def test_words_in_the_inbox_wait_for_every_reply_with_no_tact(scene, office):
    office.add_goal("blog")
    scene.say("how many readers have we?")
    with office.tact() as tact:
        ask(tact, ASKING)
        ask(tact, ASKING)
    assert scene.task(ASKING).failures == 0
    with office.tact() as other:
        other("answer", task="T2", text="Forty.")
        with office.tact() as tact:
            assert tact.batch == ["T3"]
            tact("answer", task="T3", text="Noted.")
        other("answer", task="T4", text="And two.")
    with office.tact() as tact:
        assert tact.batch == [ASKING, "T5"]


def test_requests_cannot_go_round_in_a_circle(office, asked):
    office.add_goal("ads")
    with office.tact() as tact:
        with pytest.raises(Refused, match="circle"):
            ask(tact, ITEM, "main")
        with pytest.raises(Refused, match="your own goal"):
            ask(tact, ITEM, "blog")
        office.scene.slots = 0
        ask(tact, tact.create(parent=ITEM), "ads")
    with office.tact() as tact:
        (item,) = tact.batch
        tact.specify(item, blocked_by=[helper := tact.create()])
        for goal in ("main", "blog"):
            with pytest.raises(Refused, match="circle"):
                ask(tact, helper, goal)


def test_two_producers_cannot_talk_for_ever(scene, office):
    office.add_goal("blog")
    scene.say()
    with office.tact() as tact:
        with pytest.raises(Refused, match="next five years"):
            ask(tact, ASKING, deadline="2030-03-01")
        for _ in range(3):
            ask(tact, ASKING)
        with pytest.raises(Refused, match="ask_owner"):
            ask(tact, ASKING)
        tact("show_task", task=REPLY)
        with pytest.raises(Refused, match="Name T1"):
            ask(tact, REPLY)


def test_cancelling_the_asking_task_withdraws_the_request(scene, office, asked):
    with scene.on(ASKING) as (tx, task):
        cancel(tx, task, OWNER)
    assert office.is_idle()
    assert {scene.task(name).state for name in (ITEM, REPLY)} == {State.CANCELLED}


def test_work_that_has_begun_is_left_to_its_own_producer(scene, office, asked):
    with office.tact() as tact:
        tact.specify(ITEM)
    with scene.on(ASKING) as (tx, task):
        cancel(tx, task, OWNER)
    with office.tact() as tact:
        assert "The request behind T2 was withdrawn" in tact.opening
    assert scene.task(ITEM).state is State.WORKING


def test_a_role_at_work_is_stopped_until_the_reply(scene, office):
    office.add_goal("blog")
    scene.start(working := scene.specify())
    scene.say()
    with office.tact() as tact:
        ask(tact, working)
    (run,) = [run for run in scene.live_runs() if run.task_id]
    assert (run.stop, scene.task(working).unmet) == ("at boundary", 1)


def test_work_on_a_surface_is_not_put_in_comments_that_the_open_web_could_read(
    scene, office, asked
):
    with office.tact() as tact:
        tact.specify(ITEM)
    with scene.on(scene.accepted(ITEM)) as (tx, task):
        close(tx, task, Move.MERGE, HQ)
    with office.tact() as tact:
        assert "It is merged into shop: pay.conf" in tact.opening
    assert comments(scene, ASKING) == []


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("answer", {"text": "PLANTED"}),
        ("cancel", {"reason": "PLANTED"}),
        ("plan", {"defer": "backlog", "why": "PLANTED"}),
    ],
)
def test_a_reply_carries_no_events_text_into_the_asking_goal(scene, office, asked, tool, arguments):
    with scene.db.write() as tx:
        add_source(tx, find_goal(tx, "blog"), "alerts", Script())
    event = send(scene.db, text="PLANTED")
    with office.tact() as tact:
        tact("show_task", task=event)
        tact(tool, task=ITEM, **arguments)
    with office.tact() as tact:
        assert tact.batch == [REPLY] and "an outside event" in tact.opening
        assert "PLANTED" not in tact.opening
    assert comments(scene, ASKING) == []
