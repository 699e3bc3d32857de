"""Folding one task into another."""

from sqlalchemy import select

from hq_core.base.errors import Refused
from hq_core.base.storage.database import Tx
from hq_core.model.actors import HQ, Actor
from hq_core.model.tasks import CLOSED, CommentKind, Origin, State, Task, task_name
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say
from hq_core.records.chat.questions import FROM_AGENTS, close_question, open_questions
from hq_core.records.delivery.operations import withdraw_operations
from hq_core.records.tasks.graph import (
    add_blocker,
    blockers_of,
    dependents_of,
    has_unclosed_child,
    remove_blocker,
)
from hq_core.records.tasks.records import add_comment
from hq_core.records.tasks.transitions import Move, move
from hq_core.rules.steering.late_words import announce_late_words
from hq_core.rules.tasks.close import close


def fold(tx: Tx, task: Task, survivor: Task, producer: Actor) -> None:
    """`task` closes. Its words and its edges pass to `survivor`."""
    if survivor is task or survivor.state is State.CANCELLED:
        raise Refused(f"{task.name} cannot be folded into {survivor.name}: name another task.")
    # No role reads what is attached to an item that is itself only attached.
    if survivor.state is State.DONE and survivor.about_id and not survivor.specified_at:
        raise Refused(
            f"{survivor.name} is closed and belongs to {task_name(survivor.about_id)}: "
            f"fold into that, or decide {task.name} itself."
        )
    if task.source_id not in (None, survivor.source_id):
        raise Refused(
            f"{task.name} holds text from outside, and {survivor.name} is other work: "
            "answer or cancel it instead."
        )
    if has_unclosed_child(tx, task) or task.snapshot_id:
        raise Refused(f"Work on {task.name} has begun: fold the other way, or cancel it.")
    for dependent in dependents_of(tx, task):
        remove_blocker(tx, dependent, task)
        if dependent is not survivor:
            add_blocker(tx, dependent, survivor)
    for blocker in blockers_of(tx, task):
        if blocker is not survivor and blocker.state not in CLOSED:
            add_blocker(tx, survivor, blocker)
    for folded in tx.scalars(select(Task).filter_by(about_id=task.id, state=State.DONE)).all():
        folded.about_id = survivor.id
    task.about_id, task.specified_at, task.role = survivor.id, None, None
    survivor.priority = min(survivor.priority, task.priority)
    close(tx, task, Move.FOLD, producer, f"into {survivor.name}")
    add_comment(
        tx, survivor, producer, CommentKind.FOLDED_IN, f"{task.name}: {task.body or task.title}"
    )
    announce_late_words(tx, task, producer)
    if task.origin is Origin.OWNER:
        if survivor.state is State.ACCEPTED:
            withdraw_operations(tx, survivor)
            move(tx, survivor, Move.RECONSIDER, HQ, f"the owner added {task.name}")
        # Words that the owner typed without replying still answer the survivor's question.
        for question in open_questions(tx, survivor):
            if question.kind in FROM_AGENTS:
                close_question(tx, question)
        say(tx, phrase(tx, "folded", into=survivor.name), task, loud=False)
