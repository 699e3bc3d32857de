"""Taking a merge back. The task reopens, and nobody works on it until the owner says so."""

from collections.abc import Sequence

from hq_core.actions.after_landing import offer_after_landing
from hq_core.chat.language import phrase
from hq_core.chat.outbox import say
from hq_core.chat.questions import ask, close_question, open_questions
from hq_core.chat.tables import Question
from hq_core.delivery.calling_off import withdraw_calling_off
from hq_core.delivery.merge_line import MERGE, message_of
from hq_core.delivery.merging import UNDO, Landing
from hq_core.delivery.operations import operations_of, request_operation, settle
from hq_core.delivery.surfaces import merge_queue
from hq_core.delivery.tables import Operation, Stage, Surface
from hq_core.errors import Refused
from hq_core.inbox.notices import file_notice
from hq_core.plain_text import one_line
from hq_core.storage.database import Tx
from hq_core.tasks.actors import HQ, OWNER, Actor
from hq_core.tasks.closing import cancel
from hq_core.tasks.graph import add_blocker
from hq_core.tasks.records import add_comment, record
from hq_core.tasks.tables import State, Task
from hq_core.tasks.transitions import Move, move
from hq_core.texts import render

AFTER_UNDO = "after undo"


def standing_merge(tx: Tx, task: Task) -> Operation | None:
    """The task's last merge, unless that was undone."""
    landed = [
        o for o in operations_of(tx, task) if o.kind in (MERGE, UNDO) and o.stage is Stage.DONE
    ]
    return landed[-1] if landed and landed[-1].kind == MERGE else None


def request_undo(tx: Tx, task: Task, actor: Actor = OWNER, waived: Sequence[str] = ()) -> Operation:
    if not (merge := standing_merge(tx, task)):
        raise Refused(f"{task.name} has no merge to undo.")
    if task.state is not State.DONE:
        raise Refused(f"{task.name} was reopened and is in {task.state}: say what should change.")
    operation, _ = request_operation(
        tx,
        task,
        actor,
        kind=UNDO,
        key=f"undo {merge.name}",
        target=merge_queue(task),
        arguments={"merge": merge.id, "waived": list(waived)},
        verifier=None,
    )
    return operation


def tap_undo(tx: Tx, question: Question, key: str) -> str:
    request_undo(tx, tx.get_one(Task, question.task_id), waived=question.data.get("waives", ()))
    return phrase(tx, "undoing")


def earlier_revert(tx: Tx, operation: Operation) -> int | None:
    """Every try lands the same snapshot, so each can read back what another did."""
    tries = operations_of(tx, tx.get_one(Task, operation.task_id))
    same = (each.arguments for each in tries if each.key == operation.key)
    return next((int(each["snapshot"]) for each in same if "snapshot" in each), None)


def undone(tx: Tx, operation: Operation, landing: Landing) -> None:
    task = tx.get_one(Task, operation.task_id)
    buttons = [each for each in open_questions(tx, task) if each.kind == UNDO]
    settle(tx, operation, Stage.DONE, before=landing[0], after=landing[1])
    move(tx, task, Move.REOPEN, HQ, f"undone by {landing[1]}")
    merge = tx.get_one(Operation, operation.arguments["merge"])
    text = render(
        "notices/undone_comment.md", before=merge.result["before"], after=merge.result["after"]
    )
    add_comment(tx, task, HQ, "undo", text)
    line = phrase(
        tx,
        "undone",
        task=task.name,
        title=one_line(task.title, 100),
        surface=tx.get_one(Surface, task.surface_id).name,
    )
    if waived := operation.arguments["waived"]:
        line += " · " + phrase(tx, "checks-waived", checks=one_line(", ".join(waived), 80))
    options = {"redo": phrase(tx, "redo"), "cancel": phrase(tx, "cancel-task")}
    message = message_of(tx, next(iter(buttons), None))
    ask(tx, AFTER_UNDO, f"{line}. {phrase(tx, 'what-next')}", options, task, in_place_of=message)
    offer_after_landing(tx, task, landing[1])


def decide_after_undo(tx: Tx, question: Question, key: str) -> None:
    task = tx.get_one(Task, question.task_id)
    close_question(tx, question, key)
    if key == "cancel":
        cancel(tx, task, OWNER, "after its undo")
        return
    record(tx, task, OWNER, "asked for it again")
    add_blocker(tx, task, file_notice(tx, task, "undone"))


def undo_held_up(tx: Tx, operation: Operation, reason: str) -> None:
    task = tx.get_one(Task, operation.task_id)
    settle(tx, operation, Stage.FAILED, reason=reason)
    withdraw_calling_off(tx, task)
    say(tx, phrase(tx, "undo-held-up", task=task.name, reason=reason), task)


def undo_fails_checks(tx: Tx, operation: Operation, commands: Sequence[str]) -> None:
    """Only the owner can waive a check."""
    task, checks = tx.get_one(Task, operation.task_id), ", ".join(commands)
    reason = f"without {task.name}, `{checks}` fails. `hq undo {task.name} --waive` goes ahead."
    settle(tx, operation, Stage.FAILED, reason=reason)
    withdraw_calling_off(tx, task)
    line = phrase(tx, "undo-fails", task=task.name, checks=one_line(checks, 160))
    waives = {"waives": [*operation.arguments["waived"], *commands]}
    ask(tx, UNDO, line, {UNDO: phrase(tx, "undo-anyway")}, task, data=waives, holds=False)
