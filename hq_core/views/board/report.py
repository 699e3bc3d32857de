"""The board in words, for the terminal, the chat and the producer."""

from collections.abc import Sequence

from sqlalchemy import select

from hq_core.base.plain_text import one_line
from hq_core.base.storage.database import Tx
from hq_core.model.goals import Goal
from hq_core.model.lanes import Lane
from hq_core.model.tasks import Task
from hq_core.records.chat.language import phrase
from hq_core.views.board.cards import Card
from hq_core.views.board.needs_owner import Waiting, all_that_waits
from hq_core.views.board.view import Board

BAR = 10
WAIT_CHARACTERS = 220  # room for a failing provider's own message


def overview_lines(tx: Tx, board: Board, width: int, most: int) -> list[str]:
    """The board. If another goal needs the owner too, all that does comes first, in one list."""
    waiting = all_that_waits(tx, most)
    if waiting.count <= board.needs_owner:
        return board_lines(tx, board, width)
    heading = phrase(tx, "lane-heading", lane=phrase(tx, "lane-owner"), count=waiting.count)
    others = [lane for lane in Lane if lane is not Lane.OWNER]
    return [heading, *waiting_lines(tx, waiting, width), "", *board_lines(tx, board, width, others)]


def waiting_lines(tx: Tx, waiting: Waiting, width: int, bullet: str = "") -> list[str]:
    lines = [
        f"{bullet}{goal and f'{goal}: '}{_line(tx, item, width)}" for goal, item in waiting.first
    ]
    more = waiting.count - len(lines)
    return [*lines, phrase(tx, "and-more", count=more)] if more else lines


def board_lines(tx: Tx, board: Board, width: int, lanes: Sequence[Lane] = tuple(Lane)) -> list[str]:
    lines = [headline(tx, board)]
    if not (board.needs_owner or any(column.count for column in board.lanes.values())):
        lines.append(phrase(tx, "board-empty"))
    for lane in lanes:
        column = board.lanes[lane]
        about = [q.line for q in board.questions if lane is Lane.OWNER and not q.task]
        if not (count := board.needs_owner if lane is Lane.OWNER else column.count):
            continue
        lines += ["", phrase(tx, "lane-heading", lane=phrase(tx, f"lane-{lane}"), count=count)]
        lines += [_line(tx, line, width) for line in about]
        lines += [_line(tx, card, width) for card in column.cards]
    return lines


def _line(tx: Tx, item: Card | str, width: int) -> str:
    if isinstance(item, str):
        # A proposal opens with its reason, which would crowd out what is proposed.
        if item.startswith(phrase(tx, "proposal-why", why="").strip()):
            item = item.split("\n", 1)[-1]
        return one_line(item, 2 * width)
    waits = f" — {one_line(item.waits, WAIT_CHARACTERS)}" if item.waits else ""
    return f"{item.id} {one_line(item.title, width)}{waits}"


def headline(tx: Tx, board: Board) -> str:
    parts = [board.goal]
    if board.total:
        filled = BAR * board.done // board.total
        done = phrase(tx, "board-progress", done=board.done, total=board.total)
        parts.append(f"{'▰' * filled}{'▱' * (BAR - filled)} {done}")
    if board.paused:
        parts.append(phrase(tx, "waits-paused"))
    return " · ".join(parts)


def goal_marks(tx: Tx) -> dict[int, str]:
    """By id, the names that tell goals apart in a mixed list. A lone goal needs none."""
    names = dict(tx.execute(select(Goal.id, Goal.name)).all())
    return names if len(names) > 1 else {}


def found_lines(tx: Tx, tasks: Sequence[Task], width: int, *, mixed: bool = False) -> list[str]:
    marks = {key: f" · {name}" for key, name in goal_marks(tx).items()} if mixed else {}
    lines = [
        f"{task.name} {one_line(task.title, width)} — {phrase(tx, f'state-{task.state}')}"
        + marks.get(task.goal_id, "")
        for task in tasks
    ]
    return lines or [phrase(tx, "find-nothing")]


def graph_caption(tx: Tx, shown: int, left: int) -> str:
    part = [phrase(tx, "graph-part", shown=shown, left=left)] if shown < left else []
    return " ".join([phrase(tx, "graph-caption"), *part])
