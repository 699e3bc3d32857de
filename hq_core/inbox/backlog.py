"""A run of short texts, filed together, so that a backlog takes a few statements a batch."""

from collections.abc import Sequence

from hq_core.goals.naming import active_goals
from hq_core.goals.routing import goal_for
from hq_core.inbox.grouping import expects_more
from hq_core.inbox.incoming import Incoming
from hq_core.inbox.tables import Kind
from hq_core.inbox.words import keep_words
from hq_core.storage.database import Tx
from hq_core.tasks.actors import OWNER
from hq_core.tasks.records import draft_task, file_drafts
from hq_core.tasks.tables import Origin


def is_short_text(message: Incoming) -> bool:
    """One that follows another such text is always a request of its own."""
    is_bare = message.kind is Kind.WORDS and not (message.files or message.reply_to)
    is_words = not message.text.lstrip().startswith("/")
    return is_bare and is_words and not expects_more(message.as_words())


def file_short_texts(tx: Tx, messages: Sequence[Incoming]) -> None:
    goals = active_goals(tx)
    only_goal = goals[0].id if len(goals) == 1 else None
    tasks = [
        draft_task(
            tx, only_goal or goal_for(tx, each.text, each.topic_id, None), Origin.OWNER, each.title
        )
        for each in messages
    ]
    file_drafts(tx, OWNER, tasks)
    for task, message in zip(tasks, messages, strict=True):
        keep_words(tx, task, message.as_words())
