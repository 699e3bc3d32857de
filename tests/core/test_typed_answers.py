"""What the owner types in reply to a question is words, never a press of one of its buttons."""

import pytest

from hq_core.model.chat import Message
from hq_core.model.inbox import Kind
from hq_core.model.tasks import State
from hq_core.records.inbox.incoming import Incoming
from hq_core.records.tasks.records import comments_of
from hq_core.rules.inbox.destination import file_messages
from hq_core.rules.team import incarnations


def asked_by_a_role(scene):
    with scene.on(name := scene.specify()) as (_, task):
        task.questions = incarnations.QUESTIONS
    with scene.as_run(scene.start(name)) as (tx, run):
        incarnations.ask_question(tx, run, "What should the second button say?")
        incarnations.close_incarnation(tx, run, "asked")
    return name


@pytest.mark.parametrize("typed", ["cancel", "decide"])
def test_a_typed_key_is_an_answer_for_the_role(scene, typed):
    name = asked_by_a_role(scene)
    (line,) = scene.messages()
    reply = Incoming(8, scene.now, None, Kind.WORDS, typed, None, "", None, "", 7, ())
    with scene.on(name) as (tx, task):
        tx.get_one(Message, line.id).telegram_id = 7
        file_messages(tx, [reply])
        assert comments_of(tx, task)[-1].text == typed
    assert [(each.text, each.buttons) for each in scene.messages()] == [(line.text, [])]
    assert scene.start(name)


def test_the_button_cancels(scene):
    name = asked_by_a_role(scene)
    scene.tap("Cancel the task")
    assert scene.task(name).state is State.CANCELLED
