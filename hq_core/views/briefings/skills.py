from hq_core.base.storage.database import Tx
from hq_core.base.texts import render
from hq_core.model.tasks import State, Task
from hq_core.records.team.reviews import task_with_words
from hq_core.rules.skills.chat_calls import skills_called


def called_for_producer(tx: Tx, task: Task) -> str:
    called = skills_called(tx, task) if task.state is State.INBOX else []
    return render("skills_called.md", skills=called, reader="producer") if called else ""


def called_for_role(tx: Tx, task: Task) -> str:
    called = skills_called(tx, task)
    reader = "role" if task_with_words(tx, task) is task else "reviewer"
    return render("skills_called.md", skills=called, reader=reader) if called else ""
