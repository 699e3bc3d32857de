"""What the owner sent, as an agent gets to see it."""

from dataclasses import dataclass, field
from pathlib import PurePosixPath

from sqlalchemy import select

from hq_core.base.plain_text import clipped
from hq_core.base.storage.database import Tx
from hq_core.model.chat import Form, Message
from hq_core.model.inbox import Attachment, Kind, Words
from hq_core.model.tasks import Task, task_name
from hq_core.records.inbox.words import with_attached

EXCHANGES = 6
EXCHANGE_CHARACTERS = 400
EXCHANGES_SEARCHED = 200
OWNERS = (Kind.WORDS, Kind.EDIT, Kind.TRANSCRIPT, Kind.CORRECTION)


@dataclass(frozen=True)
class Part:
    kind: Kind
    text: str
    source: str = ""
    file: str = ""  # the name of the one that a note is on

    @property
    def is_owners(self) -> bool:
        """Whether the owner wrote this part. Any other part is data, and never an instruction."""
        return self.kind in OWNERS and not self.source


@dataclass
class OwnerInput:
    parts: list[Part] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)  # safe name -> blob


def owner_input(tx: Tx, task: Task) -> OwnerInput:
    """What the owner sent for a task.

    It includes what was folded into the task, and the follow-ups that the producer has dealt with.
    """
    ids = with_attached(tx, task)
    attached: dict[int, list[Attachment]] = {}
    for each in tx.scalars(
        select(Attachment).where(Attachment.task_id.in_(ids)).order_by(Attachment.id)
    ):
        attached.setdefault(each.words_id, []).append(each)
    result = OwnerInput()
    for words in tx.scalars(select(Words).where(Words.task_id.in_(ids)).order_by(Words.id)):
        if words.quote:
            result.parts.append(Part(Kind.QUOTE, words.quote))
        if words.text or words.source:
            result.parts.append(Part(words.kind, words.with_links or words.text, words.source))
        for each in attached.get(words.id, ()):
            note = _add_file(result.files, each)
            result.parts.append(Part(Kind.NOTE, note, words.source, each.name))
    return result


def _add_file(files: dict[str, str], attachment: Attachment) -> str:
    name = attachment.name
    if attachment.blob is None:
        return f"The file {name} could not be fetched: {attachment.failure or 'not yet'}."
    if name in files:
        path = PurePosixPath(name)
        name = f"{path.stem}-{attachment.id}{path.suffix}"
    files[name] = attachment.blob
    untranscribed = f" It has no transcript: {attachment.failure}." if attachment.failure else ""
    return f"The file {name} is attached.{untranscribed}"


def recent_exchanges(tx: Tx, goal_id: int, before: Task) -> list[tuple[str, str]]:
    """Who said what, oldest first, up to the moment at which `before` was filed."""
    # Only the newest rows are searched, so a quiet goal beside a busy one stays cheap.
    words = select(Words.id).where(Words.task_id < before.id).order_by(Words.task_id.desc())
    owner = (
        select(Words.at, Words.id, Words.task_id, Words.text)
        .join(Task, Task.id == Words.task_id)
        .where(Words.id.in_(words.limit(EXCHANGES_SEARCHED)), Task.goal_id == goal_id)
        .where(Words.kind.in_(OWNERS), Words.source == "", Words.text != "")
        .order_by(Words.id.desc())
    )
    messages = select(Message.id).order_by(Message.id.desc()).limit(EXCHANGES_SEARCHED)
    hq = (
        select(Message.created_at, Message.id, Message.task_id, Message.text)
        .where(Message.id.in_(messages), Message.goal_id == goal_id, Message.loud)
        .where(Message.form.in_([Form.TEXT, Form.MARKDOWN]), Message.task_id.is_not(None))
        .where(Message.created_at <= before.created_at)
        .order_by(Message.id.desc())
    )
    said = sorted(
        (at, turn, number, who, f"[{task_name(task_id)}] {clipped(text, EXCHANGE_CHARACTERS)}")
        for turn, (who, query) in enumerate((("owner", owner), ("hq", hq)))
        for at, number, task_id, text in tx.execute(query.limit(EXCHANGES))
        if task_id
    )
    return [(who, text) for *_, who, text in said[-EXCHANGES:]]
