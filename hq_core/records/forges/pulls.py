"""A task's pull request, and when to look at it next."""

import secrets
from datetime import timedelta

from sqlalchemy import func, select

from hq_core.base.storage.database import Tx
from hq_core.model.delivery import Operation
from hq_core.model.forges import PullRequest, Standing
from hq_core.model.tasks import Task

SHORTEST_PAUSE = timedelta(seconds=2)
# At this pause, twenty pull requests cost at most 400 of GitHub's 5,000 requests an hour.
LONGEST_PAUSE = timedelta(minutes=3)


def pull_of(tx: Tx, task: Task, undoes: int | None = None) -> PullRequest | None:
    current = PullRequest.standing.in_([Standing.OPEN, Standing.REJECTED])
    return tx.scalar(select(PullRequest).where(current).filter_by(task_id=task.id, undoes=undoes))


def start_pull(tx: Tx, task: Task, undoes: int | None = None) -> PullRequest:
    """Each pull request gets a branch of its own, as a branch's name is never used twice."""
    earlier = tx.scalar(select(func.count()).select_from(PullRequest).filter_by(task_id=task.id))
    stem = f"hq/{task.name}-undo-{secrets.token_hex(3)}" if undoes else task.branch
    is_taken = tx.scalar(select(PullRequest.id).filter_by(branch=stem))
    place = tx.get_one(Operation, undoes) if undoes else task
    pull = PullRequest(
        task_id=task.id,
        surface_id=place.surface_id,
        base_branch=place.base_branch,
        undoes=undoes,
        branch=f"{stem}-{(earlier or 0) + 1}" if is_taken else stem,
        standing=Standing.OPEN,
        head_at=tx.now,
    )
    poll_soon(tx, pull)
    tx.add(pull)
    tx.flush()
    return pull


def poll_soon(tx: Tx, pull: PullRequest) -> None:
    """Shortens the pause between polls, as one event on a pull request often leads to more."""
    pull.stirred_at = pull.poll_at = tx.now


def poll_later(tx: Tx, pull: PullRequest) -> None:
    if pull.poll_at:
        quiet = tx.now - pull.stirred_at
        pull.poll_at = tx.now + min(max(quiet / 4, SHORTEST_PAUSE), LONGEST_PAUSE)


def mark_for_closing(tx: Tx, pull: PullRequest) -> None:
    pull.standing = Standing.CLOSING
    poll_soon(tx, pull)


def stop_polling(pull: PullRequest, standing: Standing) -> None:
    pull.standing, pull.poll_at = standing, None


def mark_seen(pull: PullRequest, key: str, has_a_say: bool = True) -> bool:
    if key in pull.heard:
        return False
    pull.heard = pull.heard | {key: has_a_say}
    return True
