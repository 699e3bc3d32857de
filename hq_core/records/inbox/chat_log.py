"""A goal's chat as one list: the owner's words and what was said to them, in the order of time."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, Select, exists, func, select, true
from sqlalchemy import text as sql

from hq_core.base.errors import Refused
from hq_core.base.limits import SEARCH_CHARACTERS
from hq_core.base.storage.database import Tx
from hq_core.model.chat import Form, Message, Question, QuestionKind
from hq_core.model.inbox import Attachment, Kind, Words
from hq_core.model.tasks import Comment, CommentKind, State, Task
from hq_core.records.inbox.owner_input import Part

SHORTEST_STEM = 3

_STEM = sql("SELECT tsvector_to_array(to_tsvector('russian', :word))")
_ASKS = exists().where(Question.message_id == Message.id)
# Cards, the board, transcripts and other silent texts only repeat what is kept elsewhere.
_IS_TALK = Message.loud | Message.form.in_([Form.MARKDOWN, Form.DOCUMENT]) | _ASKS


@dataclass(frozen=True)
class Received:
    at: datetime
    task_id: int
    part: Part
    files: Sequence[str]
    quote: str
    first_sent_at: datetime | None  # of an edited message


@dataclass(frozen=True)
class Sent:
    at: datetime
    task_id: int | None
    text: str
    is_producers: bool
    file: str | None
    buttons: Sequence[str]


def chat_log(
    tx: Tx, goal_id: int, most: int, *, words: str = "", in_hand: Sequence[int] = ()
) -> list[Received | Sent]:
    """The newest `most` messages that hold all of `words`, newest first.

    `in_hand` are items that are being decided. Those that wait behind them are left for their turn.
    """
    stems = _stems(tx, words)
    received = _received(tx, goal_id, most, stems, max(in_hand, default=None))
    both: list[Received | Sent] = [*_sent(tx, goal_id, most, stems), *received]
    # The sort is stable, so a reply made in the same instant counts as the newer.
    return sorted(both, key=lambda each: each.at, reverse=True)[:most]


def _received(
    tx: Tx, goal_id: int, most: int, stems: Sequence[str], last_in_hand: int | None
) -> list[Received]:
    said = select(Words).join(Task, Task.id == Words.task_id).where(Task.goal_id == goal_id)
    if last_in_hand:
        said = said.where((Task.id <= last_in_hand) | (Task.state != State.INBOX))
    names = select(func.string_agg(Attachment.name, " ")).where(
        Attachment.task_id == Words.task_id, Attachment.words_id == Words.id
    )
    whole = func.concat_ws(" ", Words.text, Words.source, names.scalar_subquery())
    rows = tx.scalars(said.where(_holds(whole, stems)).order_by(Words.id.desc()).limit(most)).all()
    attached = select(Attachment).where(Attachment.task_id.in_({row.task_id for row in rows}))
    files = tx.scalars(attached.order_by(Attachment.id)).all()
    return [
        Received(
            row.at,
            row.task_id,
            Part(row.kind, row.with_links or row.text, row.source),
            [file.name for file in files if file.words_id == row.id],
            row.quote,
            tx.scalar(_first_version(row)) if row.kind is Kind.EDIT else None,
        )
        for row in rows
    ]


def _first_version(edit: Words) -> Select[datetime]:
    return select(func.min(Words.at)).where(Words.message_id == edit.message_id)


def _sent(tx: Tx, goal_id: int, most: int, stems: Sequence[str]) -> list[Sent]:
    in_goal = (Message.goal_id == goal_id) | (Message.goal_id.is_(None) & _ASKS)
    said = select(Message).where(in_goal, _IS_TALK, _holds(Message.text.expression, stems))
    rows = tx.scalars(said.order_by(Message.id.desc()).limit(most)).all()
    answered = select(Comment.task_id, Comment.text).where(
        Comment.kind == CommentKind.ANSWER, Comment.task_id.in_({row.task_id for row in rows})
    )
    answers = {(task_id, text) for task_id, text in tx.execute(answered)}
    asked = select(Question).where(Question.message_id.in_(row.id for row in rows))
    questions = {each.message_id: each for each in tx.scalars(asked.order_by(Question.id))}
    # The board moves a question's buttons to a new message, and leaves the old one behind.
    moved = {(each.task_id, each.line) for each in questions.values()}
    producers = {
        key
        for key, each in questions.items()
        if each.kind in (QuestionKind.PRODUCER, QuestionKind.PROPOSAL)
    }
    return [
        Sent(
            row.created_at,
            row.task_id,
            row.text,
            row.id in producers or (row.task_id, row.text) in answers,
            row.file_name,
            [label for label, _ in row.buttons],
        )
        for row in rows
        if row.id in questions or (row.task_id, row.text) not in moved
    ]


def _holds(text: ColumnElement[str], stems: Sequence[str]) -> ColumnElement[bool]:
    found: ColumnElement[bool] = true()
    for stem in stems:
        found &= text.icontains(stem, autoescape=True)
    return found


def _stems(tx: Tx, words: str) -> list[str]:
    """The start that each word shares with its other forms."""
    if len(words) > SEARCH_CHARACTERS:
        raise Refused(f"The search is over {SEARCH_CHARACTERS:,} characters: give a few words.")
    stems = []
    for word in re.findall(r"[^\W_]+", words.lower()):
        lexemes = tx.scalar(_STEM, {"word": word}) or [word]
        stem = lexemes[0] if word.startswith(lexemes[0]) else lexemes[0][:-1]  # "happi"
        stems.append(stem if len(stem) >= SHORTEST_STEM and word.startswith(stem) else word)
    return stems
