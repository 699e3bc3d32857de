"""One task whole, as plain values. It is all read from Postgres, so looking touches no agent."""

from dataclasses import asdict, dataclass
from decimal import Decimal
from typing import Any

from sqlalchemy import ColumnElement, Select, exists, func, select

from hq_core.base.plain_text import one_line
from hq_core.base.storage.database import Tx
from hq_core.model.delivery import Submission, Surface
from hq_core.model.goals import Goal
from hq_core.model.tasks import PARTS, Comment, Edge, Event, State, Task, task_name
from hq_core.model.team import Activity, Run
from hq_core.records.budgets.spending import task_balance, task_cost_in_words
from hq_core.records.chat.questions import open_questions
from hq_core.records.delivery.proof import is_proof_due, proof_of
from hq_core.records.delivery.proof_phrases import proof_in_full
from hq_core.records.delivery.snapshots import latest_snapshot
from hq_core.records.delivery.submissions import submission_of
from hq_core.records.inbox.owner_input import owner_input
from hq_core.records.inbox.words import ATTACHED, words_of
from hq_core.records.tasks.transitions import Move
from hq_core.records.team.batches import runs_on
from hq_core.views.board.cards import in_words
from hq_core.views.tasks.waits_for import waits_for

RECENT_ACTIVITY = 8
ACTIVITY_CHARACTERS = 200

WAS_FOLDED = exists().where(Event.task_id == Task.id, Event.what == Move.FOLD.value.what)

Row = dict[str, Any]
Query = Select[*tuple[Any, ...]]


@dataclass(frozen=True)
class Dossier:
    id: str
    title: str
    state: str
    goal: str
    origin: str
    role: str | None
    surface: str | None
    branch: str | None
    base_branch: str | None
    commit: str | None
    priority: int
    round: int
    parent: str | None
    about: str | None
    waits: str
    questions: list[Row]
    words: list[str]
    told: list[Row]  # the words again, with forwards, quotes and files marked as such
    body: str
    covers: str
    specification: dict[str, str]
    children: list[Row]
    blockers: list[Row]
    dependents: list[Row]
    folded: list[Row]
    submission: Row | None
    checks: list[Row]
    comments: list[Row]
    activity: list[Row]
    runs: list[Row]
    history: list[Row]
    usd: Decimal
    plan_usd: Decimal  # the part of `usd` that a plan paid for
    budget_usd: Decimal
    cost: str  # as on its card: `usd` and its share of the tacts
    left_out: dict[str, int]  # by list, when `most` cut it short


def dossier_of(tx: Tx, task: Task, most: int | None = None) -> Dossier:
    left_out: dict[str, int] = {}

    def rows(name: str, query: Query, counted: Query | None = None) -> list[Row]:
        found = [row._asdict() for row in tx.execute(query.limit(most))]
        if len(found) == most:
            every = query.order_by(None) if counted is None else counted
            whole = select(func.count()).select_from(every.subquery())
            if more := tx.execute(whole).scalar_one() - len(found):
                left_out[name] = more
        return found

    def related(
        name: str, which: ColumnElement[bool], *more: Any, edges: Query | None = None
    ) -> list[Row]:
        query = select(Task.id, Task.title, Task.state, *more).where(which).order_by(Task.id)
        return [row | {"id": task_name(row["id"])} for row in rows(name, query, edges)]

    def latest(name: str, table: type[Comment | Event], *columns: Any) -> list[Row]:
        query = select(*columns).where(table.task_id == task.id).order_by(table.id.desc())
        return rows(name, query)[::-1]

    blockers = select(Edge.blocker_id).filter_by(task_id=task.id)
    dependents = select(Edge.task_id).filter_by(blocker_id=task.id)
    submission, snapshot = submission_of(tx, task), latest_snapshot(tx, task)
    parts, balance = owner_input(tx, task).parts, task_balance(tx, task)
    return Dossier(
        id=task.name,
        title=task.title,
        state=task.state,
        goal=tx.get_one(Goal, task.goal_id).name,
        origin=task.origin,
        role=task.role,
        surface=tx.get_one(Surface, task.surface_id).name if task.surface_id else None,
        branch=task.branch,
        base_branch=task.base_branch,
        commit=snapshot.tip if snapshot else None,
        priority=task.priority,
        round=task.round,
        parent=task_name(task.parent_id) if task.parent_id else None,
        about=task_name(task.about_id) if task.about_id else None,
        waits=in_words(tx, waits_for(tx, task)),
        questions=[
            {"line": asked.line, "options": list(dict(asked.options).values())}
            for asked in open_questions(tx, task)
        ],
        words=[words.text for words in words_of(tx, task)],
        told=[asdict(part) | {"is_owners": part.is_owners} for part in parts],
        body=task.body,
        covers=task.covers or "",
        specification={part: text for part in PARTS if (text := getattr(task, part))},
        children=related("children", Task.parent_id == task.id, Task.covers),
        blockers=related("blockers", Task.id.in_(blockers), edges=blockers),
        dependents=related("dependents", Task.id.in_(dependents), edges=dependents),
        folded=related("folded", (Task.about_id == task.id) & ATTACHED & WAS_FOLDED, Task.sources),
        submission=_submission(tx, submission) if submission else None,
        checks=_checks(submission) if submission else [],
        comments=latest(
            "comments",
            Comment,
            Comment.at,
            Comment.author,
            Comment.heading.label("kind"),
            Comment.text,
        ),
        activity=_activity(tx, task) if task.state is State.WORKING else [],
        runs=rows("runs", runs_on(task.id))[::-1],
        history=latest("history", Event, Event.at, Event.actor, Event.what, Event.detail),
        usd=balance.spent,
        plan_usd=balance.on_plan,
        budget_usd=balance.budget,
        cost=task_cost_in_words(tx, task),
        left_out=left_out,
    )


def _submission(tx: Tx, submission: Submission) -> Row:
    is_due = is_proof_due(tx, tx.get_one(Task, submission.task_id), submission)
    facts = ("summary", "paths", "added", "removed", "at", "checked_at", "note")
    return {name: getattr(submission, name) for name in facts} | {
        "commit": submission.snapshot.tip,
        "files": list(submission.files),
        "proof": proof_in_full(tx, proof_of(tx, submission)) if is_due else [],
    }


def _checks(submission: Submission) -> list[Row]:
    return [
        outcome
        | {
            "waived": outcome["command"] in submission.waived,
            "fails_on_base": outcome["command"] in submission.failed_on_base,
        }
        for outcome in submission.outcomes
    ]


def _activity(tx: Tx, task: Task) -> list[Row]:
    live = select(Run.id).where(Run.task_id == task.id, Run.ended_at.is_(None)).scalar_subquery()
    lines = (
        select(Activity.at, Activity.kind, func.left(Activity.text, 10 * ACTIVITY_CHARACTERS))
        .where(Activity.run_id == live, Activity.kind != "heard")
        .order_by(Activity.id.desc())
    )
    return [
        {"at": at, "kind": kind, "text": one_line(text, ACTIVITY_CHARACTERS)}
        for at, kind, text in reversed(tx.execute(lines.limit(RECENT_ACTIVITY)).all())
    ]
