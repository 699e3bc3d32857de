"""Who gets the files of a task with no surface: the tasks that it was made for, or the owner."""

from sqlalchemy import bindparam, exists, select

from hq_core.base.storage.database import Tx
from hq_core.model.actors import HQ
from hq_core.model.chat import Form
from hq_core.model.delivery import Submission
from hq_core.model.tasks import Edge, Event, Origin, State, Task
from hq_core.records.actions.lookups import is_private_work
from hq_core.records.chat.outbox import say
from hq_core.records.tasks.graph import DEPENDENTS
from hq_core.records.tasks.records import history_of, record
from hq_core.records.team.roles import Role, all_roles

PASSED_ON, SENT = "passed its files on", "sent its files to the owner"
NAMED_TAKERS = 20  # thousands may wait for one step
_STEPS_THAT_PASSED_ON = (
    select(Task)
    .join(Edge, Edge.blocker_id == Task.id)
    .where(Edge.task_id == bindparam("task"))
    .where(exists().where(Event.task_id == Task.id, Event.what == PASSED_ON))
    .order_by(Task.id)
)


def may_see_result(tx: Tx, role: Role, task: Task) -> bool:
    return not (role.could_leak and is_private_work(tx, task))


def made_for(tx: Tx, task: Task) -> list[Task]:
    """The first tasks that are handed this one's files, if the producer made it as their step."""
    if task.origin is not Origin.PRODUCER:
        return []
    roles = [role.name for role in all_roles(tx, task.goal_id) if may_see_result(tx, role, task)]
    takers = DEPENDENTS.where(Task.role.in_(roles)).limit(NAMED_TAKERS)
    return list(tx.scalars(takers, {"task": task.id}))


def deliver_files(tx: Tx, task: Task, submission: Submission, *, to_owner: bool) -> None:
    if submission.files and not to_owner and (takers := made_for(tx, task)):
        record(tx, task, HQ, PASSED_ON, ", ".join(each.name for each in takers))
        return
    for name, blob in submission.files.items():
        say(tx, name, task, form=Form.DOCUMENT, file_name=name, blob=blob, loud=False)


def send_unused_files(tx: Tx, cancelled: Task) -> None:
    """Files that only cancelled tasks were to use would otherwise reach nobody."""
    for step in tx.scalars(_STEPS_THAT_PASSED_ON, {"task": cancelled.id}).all():
        marks = [each.what for each in history_of(tx, step) if each.what in (PASSED_ON, SENT)]
        users = select(Task.state).join(Edge, Edge.task_id == Task.id).filter_by(blocker_id=step.id)
        if marks[-1] == PASSED_ON and set(tx.scalars(users)) == {State.CANCELLED}:
            deliver_files(tx, step, tx.get_one(Submission, step.submission_id), to_owner=True)
            record(tx, step, HQ, SENT, f"{cancelled.name} was cancelled")
