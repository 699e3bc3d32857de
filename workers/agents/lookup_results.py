"""What a task's lookups gave and which pages it opened, for the producer who judges its work."""

import json

from hq_core.base.limits import KIB
from hq_core.base.plain_text import clipped
from hq_core.base.storage.blobs import load_blob
from hq_core.base.storage.database import Tx
from hq_core.base.texts import render
from hq_core.model.tasks import Task
from hq_core.records.actions.lookups import results_of
from hq_core.records.tasks.opened_pages import opened_pages
from workers.agents.handouts import Handouts

SHOWN_LOOKUPS = 20
SHOWN_CHARACTERS = 8000  # shared among them all
PAGES_CHARACTERS = 2000


def lookups_at_review(tx: Tx, task: Task, handouts: Handouts) -> str:
    results = results_of(tx, task)
    latest, pages = results[-SHOWN_LOOKUPS:], "\n".join(opened_pages(tx, task))
    room, shown = min(SHOWN_CHARACTERS // (2 * len(latest) or 1), 1500), []
    for result in latest:
        name, output = f"{task.name}/lookups/{result.id}", load_blob(tx, result.output)
        arguments = json.dumps(result.arguments, ensure_ascii=False)
        asked = handouts.inline(arguments, f"{name}-arguments.json", room)
        start = clipped(output[: 8 * KIB].decode(errors="replace").replace("\0", "␀"), room)
        shown += [(result, asked, start, handouts.put(f"{name}.txt", output))]
    return render(
        "lookups_at_review.md",
        lookups=shown,
        earlier=len(results) - len(latest),
        pages=pages and handouts.inline(pages, f"{task.name}/pages.txt", PAGES_CHARACTERS),
    )
