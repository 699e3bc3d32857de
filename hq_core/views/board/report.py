"""The board in words, for the terminal, the chat and the producer."""

from collections.abc import Sequence

from hq_core.base.plain_text import one_line
from hq_core.base.storage.database import Tx
from hq_core.model.lanes import Lane
from hq_core.model.tasks import Task
from hq_core.records.chat.language import phrase
from hq_core.views.board.view import Board

BAR = 10
WAIT_CHARACTERS = 220  # room for a failing provider's own message


def board_lines(tx: Tx, board: Board, width: int) -> list[str]:
    lines = [headline(tx, board)]
    if not (board.needs_owner or any(column.count for column in board.lanes.values())):
        lines.append(phrase(tx, "board-empty"))
    for lane, column in board.lanes.items():
        about = [q.line for q in board.questions if lane is Lane.OWNER and not q.task]
        if not (count := board.needs_owner if lane is Lane.OWNER else column.count):
            continue
        lines += ["", phrase(tx, "lane-heading", lane=phrase(tx, f"lane-{lane}"), count=count)]
        lines += [one_line(line, 2 * width) for line in about]
        for card in column.cards:
            waits = f" — {one_line(card.waits, WAIT_CHARACTERS)}" if card.waits else ""
            lines.append(f"{card.id} {one_line(card.title, width)}{waits}")
    return lines


def headline(tx: Tx, board: Board) -> str:
    parts = [board.goal]
    if board.total:
        filled = BAR * board.done // board.total
        done = phrase(tx, "board-progress", done=board.done, total=board.total)
        parts.append(f"{'▰' * filled}{'▱' * (BAR - filled)} {done}")
    if board.paused:
        parts.append(phrase(tx, "waits-paused"))
    return " · ".join(parts)


def found_lines(tx: Tx, tasks: Sequence[Task], width: int) -> list[str]:
    lines = [
        f"{task.name} {one_line(task.title, width)} — {phrase(tx, f'state-{task.state}')}"
        for task in tasks
    ]
    return lines or [phrase(tx, "find-nothing")]


def graph_caption(tx: Tx, shown: int, left: int) -> str:
    part = [phrase(tx, "graph-part", shown=shown, left=left)] if shown < left else []
    return " ".join([phrase(tx, "graph-caption"), *part])
