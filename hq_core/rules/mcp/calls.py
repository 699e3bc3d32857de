"""A call of a tool that does more than read is an operation, which waits for the owner's tap."""

import hashlib
import json
from typing import Any

from sqlalchemy import select

from hq_core.base.errors import Refused
from hq_core.base.limits import ACTION_ARGUMENTS_CHARACTERS, ACTION_CLAIM_CHARACTERS
from hq_core.base.plain_text import one_line
from hq_core.base.settings import Settings
from hq_core.base.storage.blobs import store_blob
from hq_core.base.storage.database import Tx
from hq_core.base.texts import render
from hq_core.model.actors import HQ, Actor
from hq_core.model.chat import Form, Message, Question, QuestionKind
from hq_core.model.delivery import Operation, Stage
from hq_core.model.jobs import JobKind
from hq_core.model.steering import Level
from hq_core.model.tasks import CommentKind, State, Task
from hq_core.records.chat.language import phrase, who
from hq_core.records.chat.outbox import edit, say
from hq_core.records.chat.questions import OPEN, QuestionData, ask, close_question
from hq_core.records.delivery.operations import Arguments, request_operation, settle
from hq_core.records.mcp.tools import ServerTool, permitted_tool
from hq_core.records.tasks.records import add_comment
from hq_core.records.team.roles import find_role
from hq_core.rules.actions.argument_lines import argument_lines
from hq_core.rules.actions.offers import DROP, RUN, let_run
from hq_core.rules.steering.packets import unheard_packet

_OPEN_QUESTIONS = select(Question).where(Question.kind == QuestionKind.MCP_CALL, OPEN)
_UNSETTLED = select(Operation).filter_by(kind=JobKind.MCP_CALL, settled_at=None)
_ANY = select(_OPEN_QUESTIONS.exists() | _UNSETTLED.exists())


class Call(Arguments):
    tool: str  # with its server's name
    server_id: int
    digest: str
    arguments: dict[str, Any]
    revision: int  # of the task


def request_call(
    tx: Tx,
    task: Task,
    actor: Actor,
    tool: ServerTool,
    arguments: dict[str, Any],
    *,
    why: str = "",
    again: bool = False,
) -> Operation:
    """A repeat gives the earlier operation, unless that has ended and it is asked for `again`."""
    effect = hashlib.sha256(json.dumps(arguments, sort_keys=True).encode()).hexdigest()
    key = f"call for {task.name} {tool.name} {effect}"
    same = select(Operation).where(Operation.key.startswith(key, autoescape=True))
    tried = tx.scalars(same.filter_by(task_id=task.id).order_by(Operation.id.desc())).all()
    ran = next((each for each in tried if each.result.get("begun")), None)
    if tried and tried[0].settled_at is None:
        return tried[0]
    if not again and (known := ran or next((e for e in tried if e.result.get("refused")), None)):
        return known
    call = Call(
        tool=tool.name,
        server_id=tool.server.id,
        digest=tool.row.digest,
        arguments=arguments,
        revision=task.revision,
    )
    operation, _ = request_operation(
        tx,
        task,
        actor,
        kind=JobKind.MCP_CALL,
        key=f"{key} after {tried[0].name}" if tried else key,
        target=f"MCP server {tool.server.name}",
        arguments=call,
        verifier=None,
        stage=Stage.ASKED,
    )
    operation.surface_id = None
    options = {RUN: phrase(tx, "action-run"), DROP: phrase(tx, "action-drop")}
    line = _offer(tx, task, operation, why, ran)
    ask(tx, CallQuestion(operation=operation.id), line, options, task)
    return operation


def _offer(tx: Tx, task: Task, operation: Operation, why: str, ran: Operation | None) -> str:
    """Arguments are never shortened: what is shown is what runs. Long ones go as a file."""
    call = Call.of(operation)
    lines = [phrase(tx, "action-offer", task=task.name, action=call.tool, operation=operation.name)]
    arguments = argument_lines(tx, call.arguments)
    if len("\n".join(arguments)) > ACTION_ARGUMENTS_CHARACTERS:
        name, blob = f"{operation.name}.txt", store_blob(tx, "\n".join(arguments).encode())
        say(tx, name, task, form=Form.DOCUMENT, file_name=name, blob=blob, loud=False)
        arguments = [phrase(tx, "mcp-arguments-above", file=name)]
    lines += arguments
    if why := one_line(why, ACTION_CLAIM_CHARACTERS):
        lines += [phrase(tx, "mcp-why", who=who(tx, operation.asked_by), text=why)]
    if ran:
        lines += [phrase(tx, "action-earlier", operation=ran.name, stage=ran.stage.value)]
    return "\n".join(lines)


class CallQuestion(QuestionData):
    kind = QuestionKind.MCP_CALL
    operation: int

    def tap(self, tx: Tx, question: Question, key: str) -> str | None:
        operation, task = tx.get_one(Operation, self.operation), tx.get_one(Task, question.task_id)
        if operation.stage is not Stage.ASKED:
            return phrase(tx, "button-void")
        if key == DROP:
            withdraw_call(tx, operation, phrase(tx, "action-dropped"), refused=True)
            return None
        if task.stopped:
            return phrase(tx, "action-resume-first", task=task.name)
        if reason := reason_not_to_call(tx, operation):
            withdraw_call(tx, operation, reason)
            return phrase(tx, "button-void")
        return let_run(tx, task, operation, question)


def reason_not_to_call(tx: Tx, operation: Operation) -> str | None:
    """Why a call that has not begun must not begin."""
    task, call = tx.get_one(Task, operation.task_id), Call.of(operation)
    if task.stopped and operation.stage is not Stage.ASKED:
        return phrase(tx, "action-task-stopped", task=task.name)
    packet = unheard_packet(tx, task.id)
    is_as_shown = task.revision == call.revision and task.state in (State.OPEN, State.WORKING)
    if not (is_as_shown and _question(tx, operation)) or (packet and packet.level is Level.RED):
        return phrase(tx, "action-outdated")
    try:
        tool = permitted_tool(tx, find_role(tx, task.goal_id, str(task.role)), call.tool)
    except Refused:
        return phrase(tx, "mcp-tool-changed")
    is_same = (tool.server.id, tool.row.digest) == (call.server_id, call.digest)
    return None if is_same else phrase(tx, "mcp-tool-changed")


def withdraw_call(tx: Tx, operation: Operation, reason: str, *, refused: bool = False) -> None:
    settle(tx, operation, Stage.WITHDRAWN, reason=reason, refused=refused)
    conclude(tx, operation, reason)


def conclude(tx: Tx, operation: Operation, last_line: str) -> None:
    """Frees the task, and leaves a successor word of what came of the call."""
    if question := _question(tx, operation):
        close_question(tx, question)
        edit(tx, tx.get_one(Message, question.message_id), f"{question.line}\n{last_line}")
    call = Call.of(operation)
    written = json.dumps(call.arguments, ensure_ascii=False)
    text = render("mcp_comment.md", operation=operation, tool=call.tool, arguments=written)
    add_comment(tx, tx.get_one(Task, operation.task_id), HQ, CommentKind.ACTION, text)


def end_void_calls(tx: Tx, _: Settings) -> None:
    if not tx.scalar(_ANY):
        return
    for operation in tx.scalars(_UNSETTLED.where(Operation.stage != Stage.ACTING)).all():
        if reason := reason_not_to_call(tx, operation):
            withdraw_call(tx, operation, reason)
    # A change of plan withdraws all of a task's operations, and knows nothing of their questions.
    for question in tx.scalars(_OPEN_QUESTIONS).all():
        if (operation := tx.get_one(Operation, CallQuestion.of(question).operation)).settled_at:
            conclude(tx, operation, phrase(tx, "action-outdated"))


def _question(tx: Tx, operation: Operation) -> Question | None:
    asked = tx.scalars(_OPEN_QUESTIONS.filter_by(task_id=operation.task_id))
    return next((each for each in asked if CallQuestion.of(each).operation == operation.id), None)
