"""How a packet reaches a working role. The owner's new words and files always come with it."""

from hq_core.model.tasks import Task
from hq_core.rules.steering.phases import hear
from workers.agents.owners_words import hand_words, with_new_words
from workers.agents.toolbox import RoleContext


def take_packet(context: RoleContext) -> str | None:
    """The text for the role, if there is a packet that it has not heard."""
    assert context.run.task_id
    with context.job.db.read() as tx:
        # Files are written here, so that the write lock is not held for them.
        hand_words(tx, tx.get_one(Task, context.run.task_id), context.handouts)
    with context.working() as (tx, run, task):
        text = hear(tx, run, task)
        return text and with_new_words(tx, task, context.handouts, text)
