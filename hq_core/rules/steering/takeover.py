"""Changing a task's controller in five steps, each of which is in its history."""

from collections.abc import Mapping

from hq_core.base.errors import Refused
from hq_core.base.storage.database import Tx
from hq_core.model.actors import HQ, OWNER, Actor
from hq_core.model.tasks import CLOSED, CommentKind, State, Task
from hq_core.model.team import Run, Stop
from hq_core.records.actions.lookups import is_private_work
from hq_core.records.delivery.base_branches import require_writable
from hq_core.records.delivery.operations import withdraw_operations
from hq_core.records.delivery.snapshots import latest_snapshot, snapshot_work
from hq_core.records.delivery.work import Change, Work
from hq_core.records.tasks.records import add_comment, record
from hq_core.records.tasks.transitions import Move, move
from hq_core.records.team.roles import role_for_work
from hq_core.records.team.stop_run import stop_incarnation
from hq_core.rules.delivery.freeze import freeze

FIRST_STEP = "takeover 1: stop at a safe boundary"
NEW_ACTION = "takeover 5: one new action"


def hand_over(tx: Tx, task: Task, producer: Actor, role: str, model: str | None, why: str) -> None:
    if task.state not in (State.OPEN, State.WORKING) or task.role is None:
        raise Refused(f"{task.name} is in {task.state}: only open or working tasks change hands.")
    successor = role_for_work(tx, task.goal_id, role, on_surface=is_private_work(tx, task))
    if not successor.read_only:
        require_writable(task.base_branch)
    _begin(tx, task, producer, successor.name)
    task.model = model
    add_comment(tx, task, producer, CommentKind.HANDOVER, why)


def take(tx: Tx, task: Task) -> None:
    """The owner controls the task once its incarnation has reached a safe boundary."""
    if task.role is None or task.state in (*CLOSED, State.BACKLOG):
        raise Refused(f"{task.name} is in {task.state} with no work to take: see `hq board`.")
    if OWNER.name not in (task.controller, task.next_controller):
        withdraw_operations(tx, task)
        _begin(tx, task, OWNER, OWNER.name)


def release(tx: Tx, task: Task, work: Work, note: str) -> None:
    """Gives the task back to its role, with the owner's commits."""
    require_taken(task)
    snapshot_work(tx, task, OWNER.name, work)
    add_comment(tx, task, OWNER, CommentKind.HANDOVER, note or "The owner worked on this by hand.")
    move(tx, task, Move.LET_GO, OWNER, work.tip)


def release_finished(
    tx: Tx, task: Task, work: Work, note: str, change: Change, files: Mapping[str, str]
) -> None:
    require_taken(task)
    freeze(tx, task, OWNER, note or "Finished by the owner.", work, change, files)


def require_taken(task: Task) -> None:
    if task.controller != OWNER.name:
        raise Refused(f"{task.name} is not in your hands: take it with `hq take {task.name}`.")


def finish_takeover(tx: Tx, task: Task, ended: Run | None) -> None:
    successor, task.next_controller = task.next_controller, None
    if successor is None or task.state in CLOSED:
        return
    writer = f"{ended.name} has ended and its lease is void" if ended else "nobody was writing"
    record(tx, task, HQ, "takeover 2: writing has stopped", writer)
    snapshot = latest_snapshot(tx, task)
    commit = f"commit {snapshot.tip}" if snapshot else "no commit yet"
    record(tx, task, HQ, "takeover 3: read back", f"{commit}; no process holds the task")
    record(tx, task, HQ, "takeover 4: controller changed", successor)
    if successor == OWNER.name:
        move(tx, task, Move.TAKE, OWNER, controller=OWNER.name)
        task.stopped = False
        record(tx, task, HQ, NEW_ACTION, "the branch goes to the owner")
    else:
        task.role, task.not_before = successor, None
        record(tx, task, HQ, NEW_ACTION, f"a {successor} is to be hired")


def _begin(tx: Tx, task: Task, actor: Actor, successor: str) -> None:
    if task.controller == OWNER.name or (task.next_controller and actor is not OWNER):
        holder = task.next_controller or task.controller
        raise Refused(f"{task.name} is already passing to, or held by, the {holder}.")
    task.next_controller = successor
    record(tx, task, actor, FIRST_STEP, f"for the {successor}")
    if not stop_incarnation(tx, task, Stop.AT_BOUNDARY, f"it was handed to the {successor}"):
        finish_takeover(tx, task, None)
