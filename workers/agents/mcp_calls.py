"""An agent's call of an MCP tool: at once if it only reads, and otherwise after the owner's tap."""

import asyncio
import hashlib
import json
from typing import Any

from hq_core.base.plain_text import one_line
from hq_core.base.texts import render
from hq_core.model.delivery import Operation
from hq_core.model.mcp import Use
from hq_core.model.team import Run
from hq_core.records.actions.lookups import LOOKED_UP, keep_result
from hq_core.records.jobs.endings import Cause, Ended, Ending
from hq_core.records.mcp.tools import ServerTool, permitted_tool
from hq_core.records.tasks.records import record
from hq_core.records.team.roles import find_role
from hq_core.rules.mcp.call_results import RESULT, Answer, answer_of, store_answer
from hq_core.rules.mcp.calls import request_call
from workers.agents.owner_wait import wait_for_owner
from workers.agents.toolbox import RoleContext, ToolContext
from workers.base.tool import Reply
from workers.mcp.schemas import check_arguments

INLINE_CHARACTERS = 12_000


async def call(
    context: ToolContext, name: str, arguments: dict[str, Any], why: str = "", again: bool = False
) -> Reply:
    tool = await asyncio.to_thread(_permitted, context, name, arguments)
    if tool.row.use is Use.READING:
        return _reply(context, await _read(context, tool, arguments))
    assert isinstance(context, RoleContext)

    def request() -> Operation:
        with context.working(wake=True) as (tx, run, task):
            return request_call(tx, task, run.actor, tool, arguments, why=why, again=again)

    def settled() -> Reply | None:
        with context.job.db.read() as tx:
            if (operation := tx.get_one(Operation, asked.id)).settled_at:
                is_news = asked.settled_at is None
                return _reply(context, answer_of(tx, operation), operation, is_news)
            # A stop at the next step would otherwise wait for the owner too.
            if (run := tx.get_one(Run, context.run.id)).stop:
                raise Ended(Ending(Cause.INTERRUPTED, run.reason))
        return None

    asked = await asyncio.to_thread(request)
    return await wait_for_owner(settled)


def _permitted(context: ToolContext, name: str, arguments: dict[str, Any]) -> ServerTool:
    with context.job.db.read() as tx:
        # Both: its sandbox keeps the reach that it was hired with, and a role can change.
        name = permitted_tool(tx, context.role, name).name
        tool = permitted_tool(tx, find_role(tx, context.run.goal_id, context.run.role), name)
    check_arguments(tool, arguments)
    return tool


async def _read(context: ToolContext, tool: ServerTool, arguments: dict[str, Any]) -> Answer:
    from workers.mcp.servers import call_reading_tool

    def note(context: RoleContext) -> None:
        with context.working() as (tx, run, task):
            written = json.dumps(arguments, ensure_ascii=False)
            record(tx, task, run.actor, LOOKED_UP, one_line(f"{tool.name} {written}", 2000))

    def keep(context: RoleContext, answer: Answer) -> None:
        with context.job.db.write_unlocked() as tx:
            blob = store_answer(tx, Answer(answer.text))[RESULT]
        with context.working() as (tx, run, task):
            keep_result(tx, task, run.actor, tool.name, arguments, int(answer.failed), blob)

    job = context.job
    if isinstance(context, RoleContext):
        await asyncio.to_thread(note, context)
    answer = await call_reading_tool(
        job.db, job.settings, tool.server.name, tool.row.name, arguments
    )
    if isinstance(context, RoleContext):
        await asyncio.to_thread(keep, context, answer)
    return answer


def _reply(
    context: ToolContext,
    answer: Answer | None,
    operation: Operation | None = None,
    is_new: bool = True,
) -> Reply:
    """Pictures and other files go as handouts, so that only the sandbox parses them."""
    text, files = "", []
    if answer:
        name = f"mcp/{_mark(answer.text.encode())}.txt"
        text = context.handouts.inline(answer.text, name, INLINE_CHARACTERS)
        files = [context.handouts.put(f"mcp/{_mark(c)}-{n}", c) for n, c in answer.files.items()]
    told = render(
        "mcp_result.md", answer=answer, text=text, files=files, operation=operation, is_new=is_new
    )
    return Reply(told, failed=answer is None or answer.failed)


def _mark(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:8]
