"""Makes a tapped MCP call for which no run waits any more."""

import asyncio
from contextlib import aclosing

from workers.base.job_context import JobContext


def run(context: JobContext) -> None:
    from workers.mcp.servers import OpenServers
    from workers.mcp.tapped_call import make_call

    async def on_a_new_connection() -> None:
        async with aclosing(OpenServers(context.db, context.settings)) as servers:
            await make_call(context, servers)

    asyncio.run(on_a_new_connection())
