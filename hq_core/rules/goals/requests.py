"""One goal asks another. An inbox item is all that it can write there."""

from datetime import datetime, timedelta

from sqlalchemy import func, select, text

from hq_core.base.errors import Refused
from hq_core.base.limits import REQUESTS_PER_TASK
from hq_core.base.storage.database import Tx
from hq_core.base.texts import render
from hq_core.model.actors import Actor
from hq_core.model.goals import Goal, Request
from hq_core.model.tasks import CLOSED, Origin, State, Task
from hq_core.model.team import PRODUCER, Stop
from hq_core.records.goals.dates import local_text
from hq_core.records.inbox.notices import file_notice
from hq_core.records.tasks.graph import add_blocker, with_parts
from hq_core.records.tasks.records import file_task, record
from hq_core.records.team.stop_run import stop_incarnation
from hq_core.rules.team.tacts import UNDECIDED

# The sweep reports a missed deadline before what sleeps on it can wake by itself.
GRACE = timedelta(minutes=1)

_GOALS_THAT_WAIT = text("""
    WITH RECURSIVE waiting(id) AS (
        SELECT CAST(:task AS bigint)
        UNION
        SELECT next.id FROM waiting, LATERAL (
            SELECT task_id AS id FROM edges WHERE blocker_id = waiting.id
            UNION ALL SELECT unnest(ARRAY[parent_id, about_id]) FROM tasks WHERE id = waiting.id
            UNION ALL SELECT unnest(ARRAY[task_id, reply_id]) FROM requests
                WHERE item_id = waiting.id AND outcome IS NULL
        ) AS next WHERE next.id IS NOT NULL
    ) SELECT DISTINCT goal_id FROM tasks JOIN waiting USING (id)
""")


def send_request(
    tx: Tx, task: Task, producer: Actor, to: Goal, aim: str, signs: str, deadline: datetime
) -> None:
    _check(tx, task, to)
    values = {"aim": aim, "deadline": local_text(tx, deadline)}
    sender, role = tx.get_one(Goal, task.goal_id), task.role or PRODUCER
    body = render("goals/request.md", **values, signs=signs, sender=sender, role=role, task=task)
    item = file_task(tx, to.id, Origin.GOAL, producer, aim, body=body)
    item.priority = task.priority
    reply = file_notice(tx, task, "request_sent", **values, to=to)
    reply.not_before = deadline + GRACE
    for each in with_parts(tx, task):
        add_blocker(tx, each, reply)
        stop_incarnation(tx, each, Stop.AT_BOUNDARY, f"it waits for a reply from {to.name}")
    if task.state in UNDECIDED:
        # A blocker holds back a hire, but not a tact.
        task.not_before = max(reply.not_before, task.not_before or tx.now)
    record(tx, task, producer, "asked another goal", f"{to.name}, as {item.name}")
    tx.add(Request(task_id=task.id, reply_id=reply.id, item_id=item.id, deadline=deadline))


def _check(tx: Tx, task: Task, to: Goal) -> None:
    if to.id == task.goal_id:
        raise Refused(f"{to.name} is your own goal: use create_task.")
    if task.state in (*CLOSED, State.BACKLOG, State.ACCEPTED):
        raise Refused(f"{task.name} is in {task.state}: name a task that can wait for the reply.")
    if task.origin in (Origin.HQ, Origin.ROLE) and task.about_id and not task.specified_at:
        raise Refused(f"Name T{task.about_id}, the task that needs the reply, not {task.name}.")
    tx.flush()
    if to.id in tx.scalars(_GOALS_THAT_WAIT, {"task": task.id}).all():
        raise Refused(
            f"{to.name} is waiting for {task.name}, so this request would go round in a circle. "
            "Say what you lack in your reply, or use ask_owner."
        )
    sent = tx.scalar(select(func.count()).where(Request.task_id == task.id)) or 0
    if sent >= REQUESTS_PER_TASK:
        raise Refused(f"{task.name} has made {sent} requests, which is the most: use ask_owner.")
