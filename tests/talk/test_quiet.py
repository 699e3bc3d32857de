"""Nothing is said when there is nothing to say, and what is shown is true."""

from datetime import timedelta
from decimal import Decimal

import pytest
from sqlalchemy import update

from hq_core.base.errors import Refused
from hq_core.model.actors import HQ
from hq_core.model.budgets import NO_TASK, Booking, Entry
from hq_core.model.chat import Message
from hq_core.model.tasks import Origin
from hq_core.records.delivery.submissions import submission_of
from hq_core.records.goals.find_goal import find_goal
from hq_core.records.tasks.records import file_task
from hq_core.rules.goals.lifecycle import create_goal
from hq_core.rules.goals.results import result_of
from hq_core.rules.inbox.answers import ask_owner
from hq_core.rules.team.specification import create_task
from hq_core.views.board.in_chat import show_board
from hq_core.views.board.task_text import describe_task
from hq_core.views.chat.cards import card_text
from hq_core.views.chat.digest import digest_since
from tests.scene import PRODUCER, spec, transcribe


def file(scene, origin=Origin.ROUTINE):
    with scene.db.write() as tx:
        return file_task(tx, 1, origin, HQ, "Look at the logs").name


def reviewed(scene, name, paths=()):
    scene.submit(scene.start(scene.specify(name)), paths=paths)
    with scene.on(name) as (tx, task):
        is_checked = submission_of(tx, task).checked_at
    if not is_checked:
        scene.check()
    return name


def test_a_routine_that_found_nothing_says_nothing(scene, tact):
    worked, answered = reviewed(scene, file(scene)), file(scene)
    with tact() as now:
        now.call("accept", task=worked, reason="No errors.", quiet=True)
        now.call("answer", task=answered, text="Nothing new.", quiet=True)
    assert {scene.task(name).state for name in (worked, answered)} == {"done"}
    assert not scene.messages()


def test_what_the_owner_asked_for_or_must_merge_is_never_quiet(scene, tact):
    own, change = reviewed(scene, scene.say()), reviewed(scene, file(scene), ["pay.conf"])
    joined, follow_up, question = file(scene), scene.say("and the backups"), scene.say("well?")
    now = tact()
    now.call("fold", task=follow_up, into=joined)
    for tool, name, why in (
        ("accept", own, "was asked for"),
        ("accept", change, "to merge"),
        ("answer", joined, "was asked for"),
        ("answer", question, "was asked for"),
    ):
        with pytest.raises(Refused, match=why):
            now.call(tool, task=name, quiet=True, **{"reason" if tool == "accept" else "text": "."})


def test_another_goal_gets_the_result_or_the_answer_and_no_reason(scene, tact):
    worked, answered = reviewed(scene, file(scene, Origin.GOAL)), file(scene, Origin.GOAL)
    with tact() as now:
        now.call("accept", task=worked, reason="Sloppy, but it will do.")
        now.call("answer", task=answered, text="Ten euros.")
    with scene.on(worked) as (tx, task):
        assert result_of(tx, task).text.startswith("Accept card payments: Cards work.")
    with scene.on(answered) as (tx, task):
        assert result_of(tx, task).text == "Ten euros."


def test_a_task_shows_what_its_role_did_last(scene, working):
    calls = ["Glob {}", 'Read {"file_path": "/workspace/pay.conf"}', "Edit {broken"]
    calls.append('Bash {"timeout": 5, "command": "npm\\ntest"}')
    with scene.on("T1") as (tx, task):
        transcribe(tx, working.run.id, [*(("call", text) for text in calls), ("result", "ok")])
        shown = describe_task(tx, task).partition("Recent activity\n")[2]
    assert [line[6:] for line in shown.splitlines()] == ["Read: pay.conf", "Edit", "Bash: npm test"]


def test_a_card_bears_its_share_of_each_tact(scene, tact):
    def spend(run, usd, task_id=NO_TASK):
        place = {"run_id": run.id, "goal_id": 1, "task_id": task_id, "round": 0, "start_up": False}
        when = {"at": scene.now, "day": scene.now.date()}
        with scene.db.write() as tx:
            tx.add(Entry(**place, **when, booking=Booking.SETTLED, usd=Decimal(usd)))

    whole, talk = scene.say(), scene.say("hello")
    with tact() as first:
        with scene.on(whole) as (tx, task):
            part = create_task(tx, 1, PRODUCER, spec(), task)
        first.call("answer", task=talk, text="Hello.")
    spend(first.run, "0.04")
    spend(run := scene.start(part.name), "0.02", part.id)
    scene.submit(run)
    scene.check()
    with tact() as review:
        review.call("accept", task=part.name, reason="Good.")
    spend(review.run, "0.04")
    with scene.on(whole) as (tx, task):
        assert "$0.08" in card_text(tx, task) and "$0.08" in describe_task(tx, task)


def test_every_view_starts_with_what_waits_in_any_goal(scene, tact):
    with scene.db.write() as tx:
        blog = create_goal(tx, "blog", "").id
    with scene.on(scene.say("a post", goal_id=blog)) as (tx, task):
        ask_owner(tx, task, PRODUCER, "On cats?", ["Yes"])
        tx.execute(update(Message).values(sent_version=1))
    waits = "blog: T1 a post — waits for your answer"
    with scene.db.write() as tx:
        show_board(tx, find_goal(tx, "main"))
        digest = digest_since(tx, scene.now - timedelta(days=1))
    _, board, question = scene.messages()
    assert board.text.startswith(f"Needs you · 1\n{waits}\n\nmain")
    assert question.text == "T1: On cats?" and question.buttons
    assert digest.splitlines()[1:3] == ["1 thing waits for you", f"• {waits}"]
    scene.say("how is it going?")
    now = tact()
    assert waits in now.opening and waits in now.call("look", what="board")
