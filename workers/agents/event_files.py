"""The files of the events behind a task, as they are handed to an agent."""

from hq_core.base.limits import STORM_EVENTS
from hq_core.base.storage.database import Tx
from hq_core.base.texts import render
from hq_core.model.tasks import Task, task_name
from hq_core.records.sources.lookup import events_of
from workers.agents.handouts import Handouts

WITH_FILES = 20  # the newest events whose files are laid out


def hand_event_files(tx: Tx, task: Task, handouts: Handouts) -> dict[str, str]:
    """Maps each path to its blob. A storm's events have no item each, so they come as one file."""
    events = events_of(tx, task, STORM_EVENTS) if task.source_id else ()
    files = {}
    for event in [each for each in events if each.files][-WITH_FILES:]:
        folder = task_name(event.task_id) + (f"/E{event.id}" if event.in_storm else "")
        for name, blob in event.files.items():
            files[handouts.put_blob(tx, f"{folder}/files/{name}", blob)] = blob
    if gathered := [each for each in events if each.in_storm]:
        text = render("sources/storm.md", events=gathered)
        files[handouts.put(f"{task_name(gathered[0].task_id)}/events.txt", text.encode())] = ""
    return files
