"""The board through the owner's eyes. The backlog is nobody's fault, and yields nothing."""

import re
from collections.abc import Iterator, Sequence
from datetime import timedelta

from sqlalchemy import Select, exists, func, select
from sqlalchemy.orm import aliased

from hq_core.base.storage.database import Tx
from hq_core.model.blind_spots import Spot
from hq_core.model.chat import Question
from hq_core.model.goals import Deferral
from hq_core.model.inbox import Kind, Words
from hq_core.model.tasks import Edge, Event, Origin, State, Task
from hq_core.records.chat.questions import OPEN
from hq_core.records.inbox.words import ATTACHED
from hq_core.records.tasks.graph import children_of
from hq_core.records.tasks.retries import IS_DUE
from hq_core.records.tasks.transitions import Move
from hq_core.rules.blind_spots.findings import MOST, Found, new_finding

STALE = timedelta(days=7)
UNSEEN = timedelta(days=3)
SPLITS_READ = 50
LEAST_WORDS = 4  # a greeting needs no task

Other = aliased(Task)


def walk_board(tx: Tx, goal_id: int) -> Iterator[Found]:
    live = [State.INBOX, State.OPEN, State.WORKING, State.REVIEW, State.ACCEPTED]
    tasks = select(Task).where(Task.goal_id == goal_id, Task.state.in_(live))
    for walk in (_blocked_for_ever, _waiting_unseen, _left_out, _unspecified_words, _stale):
        yield from walk(tx, tasks.order_by(Task.moved_at.desc(), Task.id.desc()).limit(MOST))


def _stale(tx: Tx, tasks: Select[Task]) -> Iterator[Found]:
    could_move = (Task.state != State.OPEN) | (Task.role.is_not(None) & (Task.unmet == 0))
    since = func.greatest(Task.moved_at, Task.not_before)
    for task in tx.scalars(tasks.where(could_move, IS_DUE, since < tx.now - STALE), tx.at):
        yield new_finding(
            Spot.BOARD, "stale", _episode(task), task, days=(tx.now - task.moved_at).days
        )


def _blocked_for_ever(tx: Tx, tasks: Select[Task]) -> Iterator[Found]:
    is_shelved = (Other.state == State.BACKLOG) & ~exists().where(Deferral.task_id == Other.id)
    opened = tasks.where(Task.state == State.OPEN).add_columns(Other)
    on_blockers = opened.join(Edge, Edge.task_id == Task.id).join(
        Other, Other.id == Edge.blocker_id
    )
    for waits in (
        on_blockers.where(Task.unmet > 0, is_shelved | (Other.state == State.CANCELLED)),
        opened.join(Other, Other.parent_id == Task.id).where(is_shelved),
    ):
        for task, other in tx.execute(waits):
            yield new_finding(
                Spot.BOARD, "blocked", f"{task.id} {_episode(other)}", task, other=other
            )


def _waiting_unseen(tx: Tx, tasks: Select[Task]) -> Iterator[Found]:
    asked = tasks.add_columns(Question).join(Question, Question.task_id == Task.id)
    for task, question in tx.execute(
        asked.where(OPEN, Question.holds, Question.asked_at < tx.now - UNSEEN)
    ):
        days = (tx.now - question.asked_at).days
        yield new_finding(Spot.BOARD, "unseen", question.id, task, days=days)
    for task in tx.scalars(tasks.where(Task.stopped, Task.moved_at < tx.now - STALE)):
        yield new_finding(Spot.BOARD, "stopped", _episode(task), task)


def _left_out(tx: Tx, tasks: Select[Task]) -> Iterator[Found]:
    """Finds words that no part of a split request covers.

    A request is judged only if every part quotes the words that it covers.
    """
    split = tasks.filter_by(origin=Origin.OWNER, state=State.OPEN, role=None)
    for task in tx.scalars(split.limit(SPLITS_READ)).all():
        quotes = [part.covers for part in children_of(tx, task) if part.state != State.CANCELLED]
        said = select(Words.text).filter_by(task_id=task.id, source="")
        texts = tx.scalars(said.where(Words.kind.in_([Kind.WORDS, Kind.TRANSCRIPT])))
        if all(quotes) and (rest := uncovered("\n".join(texts), list(filter(None, quotes)))):
            yield new_finding(Spot.BOARD, "left_out", task.id, task, words=" ".join(rest))


def _unspecified_words(tx: Tx, tasks: Select[Task]) -> Iterator[Found]:
    """Words that were folded into work whose specification is older than they are."""
    folded = select(Task.id, Task.about_id, Task.created_at).where(
        ATTACHED,
        Task.origin == Origin.OWNER,
        Task.about_id.is_not(None),
        exists().where(Event.task_id == Task.id, Event.what == Move.FOLD.value.what),
    )
    words = folded.subquery()
    late = tasks.add_columns(words.c.id).join(words, words.c.about_id == Task.id)
    # The next incarnation and the review both read them; only a role at work cannot have.
    unheard = late.where(Task.state == State.WORKING, Task.moved_at < words.c.created_at)
    for task, number in tx.execute(unheard.where(Task.specified_at < words.c.created_at)):
        yield new_finding(Spot.BOARD, "not_taken_in", number, task, number=number)


def uncovered(text: str, quotes: Sequence[str]) -> list[str]:
    """The sentences of `text` that no quotation touches."""
    sentences = [each for each in re.split(r"(?<=[.!?;])\s+|\n", text) if each.split()]
    plain = [" ".join(each.casefold().split()) for each in sentences]
    whole = " ".join(plain)
    touched = bytearray(len(whole))
    for quote in (" ".join(each.casefold().split()) for each in quotes):
        if (start := whole.find(quote)) >= 0:
            touched[start : start + len(quote)] = b"\1" * len(quote)
    rest, start = [], 0
    for sentence, each in zip(sentences, plain, strict=True):
        if len(each.split()) >= LEAST_WORDS and 1 not in touched[start : start + len(each)]:
            rest.append(sentence)
        start += len(each) + 1
    return rest


def _episode(task: Task) -> str:
    return f"{task.id} {task.moved_at.timestamp():.0f}"
