"""Moving a task that was filed in the wrong goal."""

from sqlalchemy import exists, select

from hq_core.base.errors import Refused
from hq_core.base.storage.database import Tx
from hq_core.model.actors import Actor, Who
from hq_core.model.goals import Goal, Request
from hq_core.model.tasks import CLOSED, Event, Origin, State, Task, task_name
from hq_core.records.actions.lookups import is_private_work
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say
from hq_core.records.tasks.graph import blockers_of, dependents_of
from hq_core.records.tasks.records import record
from hq_core.records.team.roles import find_role, role_for_work
from hq_core.records.team.runs import incarnation_of

MOVED = "moved"


def move_task(tx: Tx, task: Task, goal: Goal, actor: Actor) -> None:
    """Moves a task to another goal, with its parts and the items about it."""
    if actor.who is Who.PRODUCER:
        _check_producer_may(tx, task)
    if task.goal_id == goal.id:
        raise Refused(phrase(tx, "move-same", task=task.name, goal=goal.name))
    stands_alone = task.origin is Origin.OWNER and task.state not in CLOSED
    if whole := task.parent_id or (not stands_alone and task.about_id):
        raise Refused(phrase(tx, "move-part", task=task.name, whole=task_name(whole)))
    family = _family(tx, task)
    for each in family.values():
        if each.state not in CLOSED:
            _check_free(tx, each, family, goal)
        elif each.state is State.DONE and each.role:
            find_role(tx, goal.id, each.role)  # an undo would need it
    task.about_id = None  # or one goal's inbox would hold up another's verdict
    detail = f"from {tx.get_one(Goal, task.goal_id).name} to {goal.name}"
    for each in family.values():
        # The new revision tells a tact that was handed it that it is no longer owed.
        each.goal_id, each.revision = goal.id, each.revision + 1
        record(tx, each, actor, MOVED, detail)
    if actor.who is Who.PRODUCER:
        say(tx, phrase(tx, "task-moved", task=task.name, goal=goal.name), task, loud=False)


def _check_producer_may(tx: Tx, task: Task) -> None:
    if task.origin is not Origin.OWNER or task.state is not State.INBOX:
        raise Refused("You move only the owner's words in the inbox: use `request` for the rest.")
    if tx.scalar(select(exists().where(Event.task_id == task.id, Event.what == MOVED))):
        raise Refused(f"{task.name} has been moved before: decide it here, or use ask_owner.")


def _family(tx: Tx, task: Task) -> dict[int, Task]:
    family, newest = {task.id: task}, [task.id]
    while newest:
        kin = select(Task).where(Task.parent_id.in_(newest) | Task.about_id.in_(newest))
        found = tx.scalars(kin.filter_by(goal_id=task.goal_id))
        added = {each.id: each for each in found if each.id not in family}
        family, newest = family | added, list(added)
    return family


def _check_free(tx: Tx, task: Task, family: dict[int, Task], goal: Goal) -> None:
    if task.state is State.WORKING or incarnation_of(tx, task):
        raise Refused(phrase(tx, "move-working", task=task.name))
    in_request = (Request.task_id == task.id) | (Request.item_id == task.id)
    if tx.scalar(select(exists().where(in_request, Request.outcome.is_(None)))):
        raise Refused(phrase(tx, "move-request", task=task.name))
    for other in (*blockers_of(tx, task), *dependents_of(tx, task)):
        if other.id not in family and other.state not in CLOSED:
            raise Refused(phrase(tx, "move-tied", task=task.name, other=other.name))
    if task.role:
        role_for_work(tx, goal.id, task.role, on_surface=is_private_work(tx, task))
