"""A goal as readable files: each a relative path with its content, in pieces."""

import csv
import io
import re
from collections.abc import Iterable, Iterator

from pydantic_core import to_json
from sqlalchemy import Select, select

from hq_core.base.plain_text import printable
from hq_core.base.storage.blobs import load_blob
from hq_core.base.storage.database import Tx
from hq_core.exchange.beads_export import beads_issues
from hq_core.exchange.files import EXPORTED_TASKS
from hq_core.exchange.shared_files import shared_files
from hq_core.exchange.team_files import team_files
from hq_core.model.actions import LookupResult
from hq_core.model.delivery import Snapshot, Submission
from hq_core.model.goals import Goal
from hq_core.model.inbox import Attachment
from hq_core.model.review_files import ReviewFile
from hq_core.model.sources import OutsideEvent
from hq_core.model.tasks import State, Task, task_name
from hq_core.model.team import Run
from hq_core.records.chat.time_zone import owner_zone
from hq_core.records.delivery.snapshots import work_of
from hq_core.records.team.batches import run_heading
from hq_core.views.board.report import board_lines
from hq_core.views.board.view import board_of
from hq_core.views.budgets.transcript import lines_after, readable
from hq_core.views.runs import run_rows
from hq_core.views.sources import source_rows

File = tuple[list[str], Iterable[bytes]]

BOARD_CARDS = 200
TITLE_WIDTH = 120
REGISTRY = (
    "name", "role", "role_version", "task", "state", "reason", "model", "tokens", "usd",
    "hired_at", "ended_at", "tasks",
)  # fmt: skip
EVENT_FIELDS = ("key", "thread", "title", "text", "count", "at", "last_at")
LOOKUP_FIELDS = ("name", "actor", "arguments", "exit_code")
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")


def goal_files(tx: Tx, goal: Goal) -> Iterator[File]:
    yield [EXPORTED_TASKS], (to_json(issue) + b"\n" for issue in beads_issues(tx, goal.id))
    yield from team_files(tx, goal)
    yield from shared_files(tx)
    board = board_lines(tx, board_of(tx, goal, BOARD_CARDS), TITLE_WIDTH)
    yield ["board.txt"], [printable("\n".join(board) + "\n").encode()]
    if sources := source_rows(tx, goal.id):
        yield ["sources.json"], [to_json(sources, indent=2)]
    if tx.scalar(_events(goal).limit(1)):
        yield ["events.jsonl"], map(_event_line, tx.scalars(_events(goal)))
    yield ["registry.csv"], [_registry(tx, goal)]
    for run in tx.scalars(select(Run).filter_by(goal_id=goal.id).order_by(Run.id)).all():
        yield ["archive", f"{run.name}.txt"], _transcript(tx, run)
    for path, blob in _stored(tx, goal):
        if content := load_blob(tx, blob):
            yield ["files", *path], [content]
    yield from _lookups(tx, goal)
    latest = select(Snapshot).join(Task, Snapshot.id == Task.snapshot_id)
    unlanded = latest.where(Task.goal_id == goal.id, Task.state != State.DONE)
    for snapshot in tx.scalars(unlanded).all():
        if (work := work_of(tx, snapshot)).packs:
            yield ["files", task_name(snapshot.task_id), "work.bundle"], work.as_bundle()


def _lookups(tx: Tx, goal: Goal) -> Iterator[File]:
    """What each lookup was asked, beside what it gave."""
    results = select(LookupResult).join(Task).where(Task.goal_id == goal.id)
    for result in tx.scalars(results.order_by(LookupResult.id)).all():
        folder, name = ["files", task_name(result.task_id), "lookups"], f"{result.id}-{result.name}"
        asked = {field: getattr(result, field) for field in LOOKUP_FIELDS}
        yield [*folder, f"{name}.json"], [to_json(asked, indent=2)]
        yield [*folder, f"{name}.txt"], [load_blob(tx, result.output)]


def _events(goal: Goal) -> Select[OutsideEvent]:
    own = select(OutsideEvent).join(Task, Task.id == OutsideEvent.task_id)
    return own.where(Task.goal_id == goal.id).order_by(OutsideEvent.id)


def _event_line(event: OutsideEvent) -> bytes:
    values = {name: getattr(event, name) for name in EVENT_FIELDS}
    return to_json({"task": task_name(event.task_id), **values}) + b"\n"


def _registry(tx: Tx, goal: Goal) -> bytes:
    sheet = io.StringIO()
    # Cells are quoted, so that a spreadsheet that splits on semicolons cannot split one.
    rows = csv.writer(sheet, quoting=csv.QUOTE_ALL)
    rows.writerow(REGISTRY)
    rows.writerows([_as_text(run[name]) for name in REGISTRY] for run in run_rows(tx, goal.id))
    return sheet.getvalue().encode("utf-8-sig")  # without the mark, Excel garbles all but ASCII


def _as_text(cell: object) -> object:
    cell = " ".join(cell) if isinstance(cell, list) else cell
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _transcript(tx: Tx, run: Run) -> Iterator[bytes]:
    zone, last = owner_zone(tx), 0
    yield f"{run_heading(tx, run)}\n\n".encode()
    while lines := lines_after(tx, run.id, last):
        last = lines[-1].id
        yield "".join(printable(readable(line, zone, whole=True)) + "\n" for line in lines).encode()


def _stored(tx: Tx, goal: Goal) -> Iterator[tuple[list[str], str]]:
    """The files of words and events, those that were delivered, and those shown at review."""
    in_goal = Task.goal_id == goal.id
    attached = select(Task.id, Attachment.id, Attachment.name, Attachment.blob)
    for task, number, name, blob in tx.execute(attached.join(Attachment).where(in_goal)).all():
        if blob:
            yield [task_name(task), "attached", f"{number}-{name}"], blob
    for event in tx.scalars(_events(goal)).all():
        for name, blob in event.files.items():
            yield [task_name(event.task_id), "attached", f"E{event.id}-{name}"], blob
    delivered = select(Task.id, Submission.files).join(
        Submission, Submission.id == Task.submission_id
    )
    for task, files in tx.execute(delivered.where(in_goal)).all():
        for name, blob in files.items():
            yield [task_name(task), "delivered", *name.split("/")], blob
    shown = select(Task.id, ReviewFile).join(
        ReviewFile, ReviewFile.submission_id == Task.submission_id
    )
    for task, file in tx.execute(shown.where(in_goal)).all():
        yield [task_name(task), "review", file.source, file.name], file.blob
