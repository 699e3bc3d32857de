"""The board and a task in the chat, with the buttons that still wait brought back beneath them."""

from collections.abc import Sequence

from sqlalchemy import select

from hq_core.board.dossier import Dossier, dossier_of
from hq_core.board.graph import graph_of
from hq_core.board.lanes import Lane
from hq_core.board.report import board_lines, graph_caption
from hq_core.board.view import BOARD, board_of, waiting_questions
from hq_core.budgets.money import dollars
from hq_core.chat.language import phrase
from hq_core.chat.outbox import edit, say
from hq_core.chat.questions import OPEN, ask, buttons_of, open_questions
from hq_core.chat.tables import Form, Message, Question
from hq_core.goals.tables import Goal
from hq_core.plain_text import clipped, one_line
from hq_core.storage.blobs import store_blob
from hq_core.storage.database import Tx
from hq_core.tasks.tables import Task

SCREEN_TASKS = 10
LINE_CHARACTERS = 36
BUTTONS_AT_ONCE = 5
LISTED = 8
SECTION_CHARACTERS = 500
GRAPH, MORE = "graph", "more"


def show_board(tx: Tx, goal: Goal) -> None:
    board = board_of(tx, goal, BUTTONS_AT_ONCE + 1, shared=SCREEN_TASKS)
    text = "\n".join(board_lines(tx, board, LINE_CHARACTERS))
    offered = {GRAPH: board.done < board.total, MORE: len(board.questions) > BUTTONS_AT_ONCE}
    labels = {key: phrase(tx, f"board-{key}") for key in offered}
    # Every board of a goal carries the same token, so looking leaves no question behind.
    lasting = tx.scalars(
        select(Question).where(OPEN, Question.task_id.is_(None)).filter_by(kind=BOARD)
    )
    if question := next((each for each in lasting if each.data["goal"] == goal.id), None):
        message = say(tx, text, loud=False)
    else:
        question = ask(tx, BOARD, text, labels, data={"goal": goal.id}, holds=False, loud=False)
        message = tx.get_one(Message, question.message_id)
    message.goal_id = goal.id
    message.buttons = [
        [labels[key], data]
        for key, (_, data) in zip(offered, buttons_of(question), strict=True)
        if offered[key]
    ]
    _bring_back(tx, waiting_questions(tx, goal, BUTTONS_AT_ONCE))


def tap_board(tx: Tx, question: Question, key: str) -> str | None:
    goal = tx.get_one(Goal, question.data["goal"])
    if key == MORE:
        _bring_back(tx, waiting := waiting_questions(tx, goal, BUTTONS_AT_ONCE))
        return None if waiting else phrase(tx, "board-no-buttons")
    if not (nodes := graph_of(tx, goal)):
        return phrase(tx, "graph-empty")
    from hq_core.board.picture import picture_of

    blob = store_blob(tx, picture_of(nodes, {lane: phrase(tx, f"lane-{lane}") for lane in Lane}))
    board = board_of(tx, goal, 0)
    caption = graph_caption(tx, len(nodes), board.left)
    say(tx, caption, form=Form.PHOTO, file_name="graph.png", blob=blob, loud=False, goal_id=goal.id)
    return None


def describe_task(tx: Tx, task: Task) -> str:
    return _task_text(tx, dossier_of(tx, task, LISTED))


def show_task(tx: Tx, task: Task, description: str) -> None:
    say(tx, description, task, loud=False)
    _bring_back(tx, [question for question in open_questions(tx, task) if question.holds])


def _bring_back(tx: Tx, questions: Sequence[Question]) -> None:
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


def _task_text(tx: Tx, task: Dossier) -> str:
    facts = [phrase(tx, f"state-{task.state}"), task.waits, task.surface, dollars(task.usd)]
    facts += [phrase(tx, "task-part-of", task=task.parent)] if task.parent else []
    facts += [phrase(tx, "task-about", task=task.about)] if task.about else []
    parts = [
        f"{child['id']} {one_line(child['title'], 60)} — {phrase(tx, 'state-' + child['state'])}"
        + (f"\n  «{one_line(child['covers'], 100)}»" if child.get("covers") else "")
        for child in task.children
    ]
    if more := task.left_out.get("children"):
        parts.append(phrase(tx, "and-more", count=more))
    told = (
        part["text"]
        if part["is_owners"]
        else f"[{phrase(tx, 'told-' + part['kind'])}] {part['text']}"
        for part in task.told
    )
    sections = {
        "task-told": "\n".join(told) or task.body,
        "task-covers": task.covers,
        "part-outcome": task.specification.get("outcome", ""),
        "task-checks": "\n".join(
            f"{'✗' if check['exit_code'] else '✓'} {one_line(check['command'], 80)}"
            for check in task.checks
        ),
        "task-latest": "".join(f"{c['author']}: {c['text']}" for c in task.comments[-1:]),
    }
    shown = {key: clipped(text, SECTION_CHARACTERS) for key, text in sections.items()}
    shown["task-children"] = "\n".join(parts)
    heading = f"{task.id} {one_line(task.title)}\n{' · '.join(filter(None, facts))}"
    return "\n\n".join([heading, *(f"{phrase(tx, k)}\n{v}" for k, v in shown.items() if v)])
