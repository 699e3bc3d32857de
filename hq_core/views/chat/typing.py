"""Where the owner should see that the producer is typing."""

from datetime import timedelta

from sqlalchemy import exists, select

from hq_core.base.storage.database import Tx
from hq_core.model.inbox import Words
from hq_core.model.tasks import Origin, State, Task
from hq_core.model.team import Run
from hq_core.records.tasks.retries import IS_DUE
from hq_core.records.team.runs import LIVE
from hq_core.views.tasks.waits_for import WaitKind, waits_for

NEWEST = 5
LATELY = timedelta(minutes=1)

_WORDS = select(Task).where(Task.state == State.INBOX, Task.origin == Origin.OWNER)
_HAS_TACT = exists().where(Run.goal_id == Task.goal_id, Run.task_id.is_(None), LIVE)


def typing_topics(tx: Tx) -> set[int | None]:
    """The topics of words that a tact is at work on. None is the chat outside any topic."""
    in_work = _WORDS.where(_HAS_TACT, IS_DUE).order_by(Task.id.desc()).limit(NEWEST)
    topics: set[int | None] = set()
    for task in tx.scalars(in_work, tx.at).all():
        if (wait := waits_for(tx, task)) and wait.on is WaitKind.PRODUCER:
            typed = (Words.task_id == task.id) & Words.message_id.is_not(None)
            topics.update(tx.scalars(select(Words.topic_id).where(typed).distinct()))
    return topics


def may_type_soon(tx: Tx) -> bool:
    """Whether new words wait for a tact, whose start the bot is not told of."""
    return tx.scalar(_WORDS.where(Task.moved_at > tx.now - LATELY).limit(1)) is not None
