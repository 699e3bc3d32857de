"""An agent's call of an MCP tool: at once if it only reads, and otherwise after the owner's tap."""

import asyncio
import hashlib
import json
from contextlib import suppress
from dataclasses import replace
from typing import Any

from hq_core.base.errors import Superseded, Unavailable
from hq_core.base.plain_text import one_line
from hq_core.base.texts import render
from hq_core.model.delivery import Operation, Stage
from hq_core.model.jobs import Job
from hq_core.model.mcp import Use
from hq_core.model.team import Run
from hq_core.records.actions.lookups import LOOKED_UP, keep_result
from hq_core.records.jobs.endings import Cause, Ended, Ending
from hq_core.records.jobs.leases import LEASE, renew
from hq_core.records.mcp.tools import ServerTool, permitted_tool
from hq_core.records.tasks.records import record
from hq_core.records.team.roles import find_role
from hq_core.rules.mcp.call_results import RESULT, Answer, answer_of, store_answer
from hq_core.rules.mcp.calls import request_call
from hq_core.rules.mcp.waiting_run import needs_attention, reserve, take_or_reserve
from workers.agents.owner_wait import wait_for_owner
from workers.agents.toolbox import RoleContext, ToolContext
from workers.base.tool import Reply
from workers.mcp.schemas import check_arguments
from workers.mcp.servers import OpenServers
from workers.mcp.tapped_call import make_call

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
            operation = request_call(tx, task, run.actor, tool, arguments, why=why, again=again)
            if operation.settled_at is None:
                reserve(tx, operation)
            return operation

    def result_or_job() -> Reply | Job | None:
        with context.job.db.read() as tx:
            if (operation := tx.get_one(Operation, asked.id)).settled_at:
                is_news = asked.settled_at is None
                return _reply(context, answer_of(tx, operation), operation, is_news)
            # A stop at the next step would otherwise wait for the owner too.
            if (run := tx.get_one(Run, context.run.id)).stop:
                raise Ended(Ending(Cause.INTERRUPTED, run.reason))
            if not needs_attention(tx, operation):
                return None
        with context.job.write(wake=operation.stage is Stage.WAITING) as tx:
            operation, host = tx.get_one(Operation, asked.id), str(context.job.job.host)
            return take_or_reserve(tx, context.job.settings, operation, host)

    asked = await asyncio.to_thread(request)
    while isinstance(outcome := await wait_for_owner(result_or_job), Job):
        await _make(context, outcome)
    return outcome


async def _make(context: ToolContext, job: Job) -> None:
    """Holds the call's lease to its end, even if the run is stopped, so the outcome is known."""

    def renew_lease() -> None:
        with suppress(Unavailable), context.job.db.write_unlocked() as tx:
            renew(tx, job.id)

    async def make() -> None:
        with suppress(Superseded):  # The call was withdrawn, which its operation shows.
            await make_call(replace(context.job, job=job), _servers(context))

    async def beat() -> None:
        while not (await asyncio.wait([making], timeout=LEASE.total_seconds() / 5))[0]:
            await asyncio.to_thread(renew_lease)

    making, beating = asyncio.create_task(make()), asyncio.create_task(beat())
    try:
        await asyncio.shield(making)
    finally:
        await beating


def _servers(context: ToolContext) -> OpenServers:
    context.servers = context.servers or OpenServers(context.job.db, context.job.settings)
    return context.servers


def _permitted(context: ToolContext, name: str, arguments: dict[str, Any]) -> ServerTool:
    with context.job.db.read() as tx:
        # Both: its sandbox keeps the reach that it was hired with, and a role can change.
        name = permitted_tool(tx, context.role, name).name
        tool = permitted_tool(tx, find_role(tx, context.run.goal_id, context.run.role), name)
    check_arguments(tool, arguments)
    return tool


async def _read(context: ToolContext, tool: ServerTool, arguments: dict[str, Any]) -> Answer:
    def note(context: RoleContext) -> None:
        with context.working() as (tx, run, task):
            written = json.dumps(arguments, ensure_ascii=False)
            record(tx, task, run.actor, LOOKED_UP, one_line(f"{tool.name} {written}", 2000))

    def keep(context: RoleContext, answer: Answer) -> None:
        with context.job.db.write_unlocked() as tx:
            blob = store_answer(tx, Answer(answer.text))[RESULT]
        with context.working() as (tx, run, task):
            keep_result(tx, task, run.actor, tool.name, arguments, int(answer.failed), blob)

    if isinstance(context, RoleContext):
        await asyncio.to_thread(note, context)
    answer = await _servers(context).read(tool.server.name, tool.row.name, arguments)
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
