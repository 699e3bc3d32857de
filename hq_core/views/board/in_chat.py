"""The board and a task in the chat, with the buttons that still wait brought back beneath them."""

from collections.abc import Sequence

from hq_core.base.storage.database import Database, Tx
from hq_core.model.chat import Message, Question
from hq_core.model.goals import Goal
from hq_core.model.lanes import Lane
from hq_core.model.tasks import Task
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import edit, say, show_picture
from hq_core.records.chat.questions import buttons_of, open_questions
from hq_core.rules.budgets.shortages import offer_money_again
from hq_core.views.board.graph import graph_of
from hq_core.views.board.needs_owner import all_waiting_questions
from hq_core.views.board.report import graph_caption, overview_lines
from hq_core.views.board.view import board_of

SCREEN_TASKS = 10
LINE_CHARACTERS = 36
BUTTONS_AT_ONCE = 5
GRAPH, MORE = "graph", "more"


def show_board(tx: Tx, goal: Goal) -> None:
    board = board_of(tx, goal, BUTTONS_AT_ONCE + 1, shared=SCREEN_TASKS)
    text = "\n".join(overview_lines(tx, board, LINE_CHARACTERS, SCREEN_TASKS))
    questions = all_waiting_questions(tx, BUTTONS_AT_ONCE + 1)
    offered = {GRAPH: board.left > 0, MORE: len(questions) > BUTTONS_AT_ONCE}
    # These only show something, so they need no token and leave no question behind.
    buttons = [(phrase(tx, f"board-{key}"), f"{key}:{goal.id}") for key in offered if offered[key]]
    say(tx, text, buttons=buttons, loud=False, goal_id=goal.id)
    _repost_buttons(tx, questions[:BUTTONS_AT_ONCE])
    offer_money_again(tx)


def show_money_buttons(tx: Tx) -> bool:
    """False if no work waits for money."""
    _repost_buttons(tx, questions := offer_money_again(tx))
    return bool(questions)


def show_more_buttons(tx: Tx) -> str:
    _repost_buttons(tx, waiting := all_waiting_questions(tx, BUTTONS_AT_ONCE))
    return phrase(tx, "button-taken" if waiting else "board-no-buttons")


def show_graph(db: Database, goal_id: int) -> str | None:
    """Drawing is slow, so no transaction is open meanwhile."""
    from hq_core.views.board.picture import picture_of

    with db.read() as tx:
        if not (nodes := graph_of(tx, goal := tx.get_one(Goal, goal_id))):
            return phrase(tx, "graph-empty")
        names = {lane: phrase(tx, f"lane-{lane}") for lane in Lane}
        text = graph_caption(tx, len(nodes), board_of(tx, goal, 0).left)
    picture = picture_of(nodes, names)
    with db.write_unlocked() as tx:
        show_picture(tx, text, "graph.png", picture, goal_id)
    return None


def show_task(tx: Tx, task: Task, description: str) -> None:
    say(tx, description, task, loud=False)
    _repost_buttons(tx, [question for question in open_questions(tx, task) if question.holds])


def _repost_buttons(tx: Tx, questions: Sequence[Question]) -> None:
    """The buttons move to a new message, so that each is in the chat once."""
    for question in questions:
        old = tx.get_one(Message, question.message_id)
        if not old.sent_version:
            continue
        task = tx.get(Task, question.task_id) if question.task_id else None
        buttons = buttons_of(question)
        new = say(tx, question.line, task, buttons=buttons, loud=False, goal_id=old.goal_id)
        question.message_id = new.id
        edit(tx, old, old.text)
