from hq_core.skills.calling import skills_called
from hq_core.storage.database import Tx
from hq_core.tasks.tables import State, Task
from hq_core.team.reviews import whose_words
from hq_core.texts import render


def called_for_producer(tx: Tx, task: Task) -> str:
    called = skills_called(tx, task) if task.state is State.INBOX else []
    return render("skills_called.md", skills=called, reader="producer") if called else ""


def called_for_role(tx: Tx, task: Task) -> str:
    called = skills_called(tx, task)
    reader = "role" if whose_words(tx, task) is task else "reviewer"
    return render("skills_called.md", skills=called, reader=reader) if called else ""


FOR_ITEM = [called_for_producer]
FOR_ROLE = [called_for_role]
