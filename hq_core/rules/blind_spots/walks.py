"""When the walks are made. They are jobs, so no tact ever waits for one."""

from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import select, union, update

from hq_core.base.errors import Refused
from hq_core.base.settings import Settings
from hq_core.base.storage.database import NOW, Tx
from hq_core.model.blind_spots import Finding, Spot, Step, Walk
from hq_core.model.goals import Goal
from hq_core.model.jobs import JobKind
from hq_core.model.routines import IS_AWAY
from hq_core.model.tasks import Task
from hq_core.model.team import Run
from hq_core.records.jobs.endings import Cause, Ending
from hq_core.records.jobs.leases import add_job, has_live_job
from hq_core.rules.blind_spots.alerts import WAKES_EVERY, wake_if_new
from hq_core.rules.blind_spots.board import walk_board
from hq_core.rules.blind_spots.findings import Found, new_finding, store_findings
from hq_core.rules.blind_spots.money import walk_money
from hq_core.rules.blind_spots.promises import walk_promises
from hq_core.rules.blind_spots.user_path import walk_role_steps

RECORDS_EVERY = timedelta(hours=1)
SURFACES_EVERY = timedelta(days=1)

_DUE = (
    select(Goal, Walk)
    .outerjoin(Walk, Walk.goal_id == Goal.id)
    .where(~Goal.paused, ~IS_AWAY)
    .where(Walk.id.is_(None) | ((Walk.due_at <= NOW) & ~has_live_job(JobKind.WALK, Walk.id)))
    .order_by(Walk.id)
)


@dataclass(frozen=True)
class Records:
    findings: list[Found]
    surface_ids: list[int]  # that the goal uses


def start_walks(tx: Tx, _: Settings) -> None:
    for goal, walk in tx.execute(_DUE, tx.at).all():
        if walk is None:
            walk_of(tx, goal.id, None)
        else:
            walk.due_at = tx.now + (SURFACES_EVERY if walk.surface_id else RECORDS_EVERY)
            add_job(tx, JobKind.WALK, walk.id, f"walk {goal.name}", walk.surface_id)


def walk_of(tx: Tx, goal_id: int, surface_id: int | None) -> Walk:
    """A new surface is walked at once, so that the index starts from what is there now."""
    if walk := tx.scalar(select(Walk).filter_by(goal_id=goal_id, surface_id=surface_id)):
        return walk
    if surface_id:
        walk_of(tx, goal_id, None)
    due_at = tx.now if surface_id else tx.now + RECORDS_EVERY
    tx.add(walk := Walk(goal_id=goal_id, surface_id=surface_id, due_at=due_at))
    tx.flush()
    return walk


def walk_soon(tx: Tx, goal: Goal) -> None:
    if goal.paused or tx.scalar(select(IS_AWAY)):
        raise Refused(f"{goal.name} is paused or you are away, and then nothing is walked.")
    walk_of(tx, goal.id, None)
    tx.execute(update(Walk).filter_by(goal_id=goal.id).values(due_at=tx.now))


def read_records(tx: Tx, goal_id: int) -> Records:
    """Walks the goal's records. It needs no write lock."""
    walks = (walk_promises, walk_role_steps, walk_board, walk_money)
    used = union(*(select(kind.surface_id).filter_by(goal_id=goal_id) for kind in (Task, Step)))
    findings = [each for walk in walks for each in walk(tx, goal_id)]
    return Records(findings, list(filter(None, tx.scalars(used))))


def finish_records(tx: Tx, walk: Walk, records: Records) -> None:
    for surface_id in records.surface_ids:
        walk_of(tx, walk.goal_id, surface_id)
    if walk.wakes_from is None:
        tacts = select(Run.hired_at).filter_by(goal_id=walk.goal_id, task_id=None)
        first = tx.scalar(tacts.order_by(Run.id).limit(1))
        walk.wakes_from = first + WAKES_EVERY if first else None
    finish_walk(tx, walk, records.findings)


def finish_walk(tx: Tx, walk: Walk, findings: list[Found]) -> None:
    store_findings(tx, walk, findings)
    walk.walked_at = tx.now
    wake_if_new(tx, walk_of(tx, walk.goal_id, None))


def walk_lost(tx: Tx, walk_id: int, ending: Ending) -> None:
    """An outage is shown to the next tact, and wakes none."""
    if (walk := tx.get(Walk, walk_id)) is None:
        return
    if ending.cause is Cause.INTERRUPTED:
        walk.due_at = tx.now
        return
    spot = Spot.SOURCES if walk.surface_id else Spot.BOARD
    lost = new_finding(spot, "not_walked", "", reason=ending.reason)
    known = tx.scalar(select(Finding).filter_by(walk_id=walk.id, key=lost.key))
    finding = known or Finding(walk_id=walk.id, key=lost.key, spot=spot, is_known=True)
    finding.text, finding.seen_at = lost.text, tx.now
    tx.add(finding)
