"""Makes a call that the owner has tapped for, once."""

import asyncio

from hq_core.base.errors import Refused, Superseded
from hq_core.model.delivery import Stage
from hq_core.records.delivery.operations import begin_effect, controlled_operation
from hq_core.rules.mcp.call_results import (
    Answer,
    record_answer,
    record_not_called,
    record_unknown,
    store_answer,
)
from hq_core.rules.mcp.calls import Call, reason_not_to_call, withdraw_call
from workers.base.job_context import JobContext
from workers.mcp.link import ServerFault
from workers.mcp.servers import OpenServers


async def make_call(context: JobContext, servers: OpenServers) -> None:
    """`context` is that of the call's own job."""

    def read() -> Call:
        with context.db.read() as tx:
            return Call.of(controlled_operation(tx, context.job.id))

    def begin(_: object) -> None:
        with context.write(wake=False) as tx:
            if reason := reason_not_to_call(tx, controlled_operation(tx, context.job.id)):
                raise Refused(reason)
            begin_effect(tx, context.job.id, begun=True)

    call = await asyncio.to_thread(read)
    server, _, tool = call.tool.partition(".")
    try:
        answer = await servers.call(server, tool, call.arguments, begin)
    except Superseded:
        raise
    except Refused as refusal:
        await asyncio.to_thread(_record_failure, context, refusal)
    else:
        await asyncio.to_thread(_record_answer, context, answer)


def _record_answer(context: JobContext, answer: Answer) -> None:
    with context.db.write_unlocked() as tx:
        blobs = store_answer(tx, answer)
    with context.finish() as tx:
        record_answer(tx, controlled_operation(tx, context.job.id), answer, blobs)


def _record_failure(context: JobContext, refusal: Refused) -> None:
    with context.finish() as tx:
        operation = controlled_operation(tx, context.job.id)
        if operation.stage is Stage.ACTING:
            cause = refusal.cause if isinstance(refusal, ServerFault) else str(refusal)
            record_unknown(tx, operation, cause)
        elif reason := reason_not_to_call(tx, operation):
            withdraw_call(tx, operation, reason)
        else:
            record_not_called(tx, operation, str(refusal))
