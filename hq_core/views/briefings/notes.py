"""What agents are told of the owner's notes and documents, and of a surface's notes."""

from hq_core.base.storage.database import Tx
from hq_core.base.texts import render
from hq_core.model.tasks import Task
from hq_core.model.team import Run
from hq_core.records.goals.documents import all_documents
from hq_core.records.team.roles import find_role
from hq_core.rules.goals.documents import documents_for
from hq_core.rules.goals.memory import notes_of, offered_note


def for_tact(tx: Tx, _: Run) -> str:
    return render("knowledge/for_tact.md", shared=notes_of(tx, None), documents=all_documents(tx))


def at_review(tx: Tx, task: Task) -> str:
    if (offered := offered_note(tx, task)) is None:
        return ""
    kept = notes_of(tx, None, offered.surface_id)
    return render("knowledge/at_review.md", offered=offered, kept=kept)


def for_role(tx: Tx, task: Task) -> str:
    return render(
        "knowledge/for_role.md",
        shared=notes_of(tx, None),
        on_surface=notes_of(tx, None, task.surface_id) if task.surface_id else [],
        documents=documents_for(tx, find_role(tx, task.goal_id, str(task.role)), task),
    )
