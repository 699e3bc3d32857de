"""Gathers what an agent's first message says. The wording is in `hq_core/base/texts/`."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import select

from hq_core.base.storage.database import Tx
from hq_core.base.texts import render
from hq_core.model.goals import Goal
from hq_core.model.steering import Fate
from hq_core.model.tasks import State, Task
from hq_core.model.team import Run
from hq_core.records.chat.time_zone import owner_time
from hq_core.records.delivery.proof import changed_files_of, is_proof_due, proof_of
from hq_core.records.delivery.snapshots import surface_of
from hq_core.records.delivery.submissions import submission_of
from hq_core.records.delivery.surfaces import all_surfaces, recipe_of
from hq_core.records.tasks.graph import blockers_of, children_of
from hq_core.records.tasks.records import comments_of, history_of
from hq_core.records.team.reviews import task_with_words
from hq_core.records.team.roles import Role, working_roles
from hq_core.records.team.runs import incarnation_of, recent_activity
from hq_core.rules.delivery.freeze import outcomes_of
from hq_core.rules.goals.documents import documents_for
from hq_core.rules.inbox.answers import exchanges_with_owner
from hq_core.rules.steering.packets import remarks_of, standing_remarks, steps_of
from hq_core.rules.tasks.delivered_files import made_for, may_see_result
from hq_core.views.steering.ledger import ledger_of
from hq_core.views.veil import veil
from hq_core.wiring.briefings import FOR_ITEM, FOR_ROLE, FOR_TACT
from workers.agents.documents import hand_document
from workers.agents.handouts import Handouts
from workers.agents.lookup_results import lookups_at_review
from workers.agents.owners_words import HandedWords, hand_words, note_shown
from workers.agents.review_files import files_at_review
from workers.agents.skills import lay_out_skills

LISTED_TASKS = 8
LISTED_PARTS = 20
ACTIVITY_LINES = 12


def role_system(role: Role) -> str:
    return render("role_system.md", role=role)


def tact_opening(tx: Tx, tact: Run, batch: Sequence[int], handouts: Handouts) -> str:
    tasks = [tx.get_one(Task, task_id) for task_id in batch]
    return render(
        "tact.md",
        goal=tx.get_one(Goal, tact.goal_id),
        now=owner_time(tx),
        roles=working_roles(tx, tact.goal_id),
        surfaces=all_surfaces(tx),
        items=[task_for_producer(tx, task.id, handouts) for task in tasks],
        others=[
            (task, ledger_of(tx, task), veil(tx, tact, task.id)) for task in _under_way(tx, tact)
        ],
        additions=[text for section in FOR_TACT if (text := section(tx, tact))],
    )


def task_for_producer(tx: Tx, task_id: int, handouts: Handouts, diff_so_far: str = "") -> str:
    task = tx.get_one(Task, task_id)
    values = _task_values(tx, task, handouts, hand_words(tx, task, handouts))
    submission = submission_of(tx, task) if task.state is not State.INBOX else None
    packet, run = values["ledger"].packet, incarnation_of(tx, task)
    return render(
        "task.md",
        **values,
        about=tx.get(Task, task.about_id) if task.about_id else None,
        blockers=blockers_of(tx, task),
        children=[(part, _result_of(tx, part)) for part in children_of(tx, task, LISTED_PARTS)],
        submission=submission if task.state not in (State.OPEN, State.WORKING) else None,
        outcomes=outcomes_of(submission) if submission else [],
        changed=changed_files_of(submission) if submission and task.surface_id else [],
        proof=proof_of(tx, submission)
        if submission and is_proof_due(tx, task, submission)
        else None,
        delivered=_hand_files(tx, handouts, task, submission.files) if submission else [],
        made_for=made_for(tx, task) if submission and submission.files else [],
        looked_up=lookups_at_review(tx, task, handouts) if task.state is State.REVIEW else "",
        review_files=files_at_review(tx, task, handouts),
        unheard=[*remarks_of(tx, task, Fate.GATHERED), *(steps_of(tx, packet) if packet else ())],
        diff_so_far=diff_so_far,
        activity=recent_activity(tx, run, ACTIVITY_LINES) if run else [],
        additions=[text for section in FOR_ITEM if (text := section(tx, task))],
    )


def role_opening(tx: Tx, task: Task, role: Role, handouts: Handouts, **found: object) -> str:
    lay_out_skills(tx, role, task, handouts.folder)
    for document in documents_for(tx, role, task):
        hand_document(tx, handouts, document)
    note_shown(handouts, handed := hand_words(tx, task, handouts))
    values = _task_values(tx, task, handouts, handed)
    results = [
        (blocker, submission, _hand_files(tx, handouts, blocker, submission.files))
        for blocker in blockers_of(tx, task)
        if (submission := submission_of(tx, blocker))
        if may_see_result(tx, role, blocker)
    ]
    last = submission_of(tx, task)
    return render(
        "incarnation.md",
        **values,
        **found,
        now=owner_time(tx),
        recipe=recipe_of(values["surface"]),
        results=results,
        made_for=[] if task.surface_id else made_for(tx, task),
        is_review=task_with_words(tx, task) is not task,
        failed=[outcome for outcome in outcomes_of(last) if not outcome.passed] if last else [],
        additions=[text for section in FOR_ROLE if (text := section(tx, task))],
    )


def _task_values(tx: Tx, task: Task, handouts: Handouts, handed: HandedWords) -> dict[str, Any]:
    """A part of a split request comes with the owner's answers about the whole."""
    answers = [
        one for each in handed.tasks if each is not task for one in exchanges_with_owner(tx, each)
    ]
    return {
        "task": task,
        "handouts": handouts,
        "surface": surface_of(tx, task),
        "parts": handed.parts,
        "attachments": list(handed.files),
        "comments": [*answers, *comments_of(tx, task)],
        "notes": standing_remarks(tx, task),
        "ledger": ledger_of(tx, task),
    }


def _result_of(tx: Tx, part: Task) -> str:
    if part.state is State.CANCELLED:
        last = [each for each in history_of(tx, part) if each.state is State.CANCELLED][-1:]
        return "".join(f"By {each.actor}: {each.detail or 'no reason given'}" for each in last)
    submission = submission_of(tx, part)
    return submission.summary if submission else ""


def _hand_files(tx: Tx, handouts: Handouts, task: Task, files: dict[str, str]) -> list[str]:
    return [
        handouts.put_blob(tx, f"{task.name}/files/{name}", blob) for name, blob in files.items()
    ]


def _under_way(tx: Tx, tact: Run) -> list[Task]:
    """A source's tact is shown only that source's work."""
    shown = select(Task).filter_by(goal_id=tact.goal_id)
    if tact.source_id:
        shown = shown.filter_by(source_id=tact.source_id)
    listed: list[Task] = []
    for state in (State.WORKING, State.ACCEPTED, State.OPEN):
        found = shown.filter_by(state=state).order_by(Task.priority, Task.id)
        listed += tx.scalars(found.limit(LISTED_TASKS - len(listed)))
    return listed
