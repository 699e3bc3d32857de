"""What the owner sent, as an agent gets to see it."""

from dataclasses import dataclass, field
from pathlib import PurePosixPath

from sqlalchemy import select

from hq_core.base.storage.database import Tx
from hq_core.model.inbox import Attachment, Kind, Words
from hq_core.model.tasks import Task
from hq_core.records.inbox.words import with_attached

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
