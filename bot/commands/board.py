from bot.commands import asked_goal, command
from hq_core.board.showing import show_board
from hq_core.goals.naming import find_goal
from hq_core.storage.database import Tx


@command("board", "menu-board")
def board(tx: Tx, argument: str) -> None:
    show_board(tx, find_goal(tx, argument) if argument.strip() else asked_goal(tx))
