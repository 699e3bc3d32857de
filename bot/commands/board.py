from sqlalchemy import select

from bot.commands import asked_goal, command
from hq_core.chat.language import phrase
from hq_core.plain_text import one_line
from hq_core.storage.database import Tx
from hq_core.tasks.tables import CLOSED, Task


@command("board", "menu-board")
def board(tx: Tx, argument: str) -> str:
    unclosed = select(Task).where(Task.goal_id == asked_goal(tx).id, Task.state.not_in(CLOSED))
    tasks = tx.scalars(unclosed.order_by(Task.id).limit(30))
    lines = [f"{task.name} {task.state}: {one_line(task.title, 80)}" for task in tasks]
    return "\n".join(lines) or phrase(tx, "board-plain-empty")
