"""What the owner said and attached, as it is handed to an agent: at the start, and with packets."""

from collections import Counter
from dataclasses import dataclass

from hq_core.base.storage.database import Tx
from hq_core.base.texts import render
from hq_core.model.tasks import Task
from hq_core.records.inbox.owner_input import Part, owner_input
from hq_core.records.tasks.graph import lineage_of
from hq_core.records.team.reviews import task_with_words
from workers.agents.event_files import hand_event_files
from workers.agents.handouts import Handouts


@dataclass(frozen=True)
class HandedWords:
    tasks: list[Task]  # from the whole request down to the task
    parts: list[Part]
    files: dict[str, str]  # the path as the agent sees it -> blob


def hand_words(tx: Tx, task: Task, handouts: Handouts) -> HandedWords:
    """A part of a split request comes with the words and files of the whole."""
    handed = HandedWords(lineage_of(tx, task_with_words(tx, task)), [], {})
    for each in handed.tasks:
        said = owner_input(tx, each)
        handed.parts.extend(said.parts)
        for name, blob in said.files.items():
            handed.files[handouts.put_blob(tx, f"{each.name}/files/{name}", blob)] = blob
    handed.files.update(hand_event_files(tx, handed.tasks[-1], handouts))
    return handed


def note_shown(handouts: Handouts, handed: HandedWords) -> None:
    handouts.shown_parts, handouts.shown_files = handed.parts, handed.files


def with_new_words(tx: Tx, task: Task, handouts: Handouts, packet: str) -> str:
    """The packet, after whatever the owner has added since the agent was last shown their words."""
    handed = hand_words(tx, task, handouts)
    shown, parts = Counter(handouts.shown_parts), []
    for part in handed.parts:
        shown[part] -= 1
        if shown[part] < 0:
            parts.append(part)
    files = [path for path, blob in handed.files.items() if handouts.shown_files.get(path) != blob]
    note_shown(handouts, handed)
    if not (parts or files):
        return packet
    name = f"{task.name}/words-{len(handed.parts)}.txt"
    news = render("new_words.md", parts=parts, attachments=files, handouts=handouts, name=name)
    return f"{news}\n\n{packet}"
