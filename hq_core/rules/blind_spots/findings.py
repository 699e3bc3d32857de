"""What the walks have found, and what of it the producer already knows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sqlalchemy import select, update

from hq_core.base.errors import Refused
from hq_core.base.plain_text import one_line
from hq_core.base.storage.database import Tx
from hq_core.base.texts import templates
from hq_core.model.blind_spots import Finding, Spot, Walk
from hq_core.model.tasks import Task

# The most findings of one kind in one walk. The newest come first, so many old ones hide nothing.
MOST = 20
FINDING_CHARACTERS = 300


@dataclass(frozen=True)
class Found:
    spot: Spot
    key: str
    text: str
    task_id: int | None = None  # the finding lapses when this task moves


def new_finding(
    spot: Spot, kind: str, which: object, task: Task | None = None, **values: object
) -> Found:
    """`kind` names a macro in `texts/goals/findings.md`. `which` tells this one from others."""
    wording = getattr(templates().get_template("goals/findings.md").module, kind)
    text = one_line(wording(**values, **({"task": task} if task else {})), FINDING_CHARACTERS)
    return Found(spot, f"{kind} {which}", text, task.id if task else None)


def store_findings(tx: Tx, walk: Walk, news: Iterable[Found]) -> None:
    """A surface's finding that is mended is forgotten, so a relapse is new. Any other is kept:
    its key tells one episode from the next, and it may only have dropped off a long list."""
    by_key = {each.key: each for each in news}
    earlier = select(Finding).filter_by(walk_id=walk.id)
    rows = {
        row.key: row
        for row in tx.scalars(earlier.where(Finding.seen_at.is_not(None) | Finding.key.in_(by_key)))
    }
    for key, row in rows.items():
        row.seen_at = None
        if key not in by_key and walk.surface_id:
            tx.delete(row)
    for key, each in by_key.items():
        row = rows.get(key) or Finding(walk_id=walk.id, key=key, spot=each.spot)
        row.text, row.task_id, row.seen_at = each.text, each.task_id, tx.now
        tx.add(row)


def open_findings(tx: Tx, goal_id: int) -> list[Finding]:
    """The findings that still hold: new ones before known ones, then the most pressing first."""
    standing = (
        select(Finding)
        .join(Walk, Walk.id == Finding.walk_id)
        .outerjoin(Task, Task.id == Finding.task_id)
        .where(Walk.goal_id == goal_id, Finding.seen_at.is_not(None))
        .where(Finding.dismissed_for.is_(None))
        .where(Task.id.is_(None) | ((Task.moved_at <= Finding.seen_at) & (Task.goal_id == goal_id)))
    )
    order = list(Spot)
    return sorted(tx.scalars(standing), key=lambda f: (f.is_known, order.index(f.spot), f.id))


def mark_known(tx: Tx, findings: Sequence[Finding]) -> None:
    """Never waits for a walk, as a tact's first message is made outside the write lock."""
    if new := [each.id for each in findings if not each.is_known]:
        free = select(Finding.id).where(Finding.id.in_(new)).with_for_update(skip_locked=True)
        tx.execute(update(Finding).where(Finding.id.in_(free)).values(is_known=True))


def dismiss(tx: Tx, goal_id: int, names: Sequence[str], reason: str) -> None:
    for name in names:
        number = name.strip().upper().removeprefix("F")
        is_number = number.isascii() and number.isdigit() and len(number) < 19
        finding = tx.get(Finding, int(number)) if is_number else None
        if finding is None or tx.get_one(Walk, finding.walk_id).goal_id != goal_id:
            raise Refused(f"There is no finding {one_line(name, 40)!r}: it may have been mended.")
        finding.dismissed_for = one_line(reason, FINDING_CHARACTERS)


def dismissed_findings(tx: Tx, goal_id: int) -> Sequence[Finding]:
    """The dismissed findings that still hold, so that the owner can see them."""
    dismissed = select(Finding).join(Walk).where(Walk.goal_id == goal_id)
    still = dismissed.where(Finding.seen_at.is_not(None), Finding.dismissed_for.is_not(None))
    return tx.scalars(still.order_by(Finding.id)).all()
