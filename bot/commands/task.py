from bot.commands import replied_task, slow_command
from hq_core.board.showing import show_task
from hq_core.board.task_text import describe_task
from hq_core.chat.language import phrase
from hq_core.storage.database import Database
from hq_core.tasks.records import find_task
from hq_core.tasks.tables import Task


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
