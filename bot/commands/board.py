from bot.commands import asked_goal, command
from hq_core.base.storage.database import Tx
from hq_core.records.goals.find_goal import find_goal
from hq_core.views.board.in_chat import show_board


@command("board", "menu-board")
def board(tx: Tx, argument: str) -> None:
    show_board(tx, find_goal(tx, argument) if argument.strip() else asked_goal(tx))
