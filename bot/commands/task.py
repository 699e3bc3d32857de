from bot.commands import replied_task, slow_command
from hq_core.base.storage.database import Database
from hq_core.model.tasks import Task
from hq_core.records.chat.language import phrase
from hq_core.records.tasks.records import find_task
from hq_core.views.board.in_chat import show_task
from hq_core.views.board.task_text import describe_task


@slow_command("task", "menu-task")
def task(db: Database, argument: str) -> str | None:
    """It is read outside the write lock, as a task can have very many parts."""
    with db.read() as tx:
        if (found := find_task(tx, argument) if argument.strip() else replied_task(tx)) is None:
            return phrase(tx, "task-which")
        description = describe_task(tx, found)
    with db.write(wake=False) as tx:
        show_task(tx, tx.get_one(Task, found.id), description)
    return None
