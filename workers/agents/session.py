"""One agent at work: its gateway, its tools and its archive, until something ends it."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import Any

import structlog

from hq_core.budgets.providers import wire_name
from hq_core.errors import HQError, Superseded, Unavailable
from hq_core.jobs.endings import Cause, Ending
from hq_core.plain_text import one_line
from hq_core.team.runs import archive
from workers.agents.claude import converse
from workers.agents.handouts import FILES
from workers.agents.runtime import MODEL_PORT, Assignment, Reply, ToolUse
from workers.agents.toolbox import Seat, Tool, load_tools
from workers.descendants import end_descendants
from workers.gateway.model import ModelGateway
from workers.performing import STOPPED
from workers.sandbox.box import Box, Mount

TICK_SECONDS = 0.5

log = structlog.get_logger()
load_tools()


class Session:
    """Drives a tact as it is. An incarnation's session adds steering."""

    def __init__(self, seat: Seat, tools: dict[str, type[Tool]]) -> None:
        self.seat, self.context, self._tools = seat, seat.context, tools
        self.gateway = ModelGateway(
            self.context.db, self.context.settings, seat.run, seat.role, self.end
        )
        self.lines = 0
        self._unarchived: list[tuple[str, str]] = []

    def run(
        self, box: Box, system: str, opening: Callable[[], str], limit: timedelta
    ) -> Ending | None:
        """None when the agent ended its turn, or a tool its work. No process of it is left."""
        socket = self.context.scratch / "model"
        socket.unlink(missing_ok=True)
        assignment = Assignment(
            model=wire_name(self.seat.run.model),
            system=system,
            own_tools=self.seat.role.tools,
            hq_tools=[tool.spec() for tool in self._tools.values()],
            box=replace(
                box,
                mounts=(*box.mounts, Mount(self.seat.handouts.folder, FILES)),
                bridges={**box.bridges, MODEL_PORT: socket},
            ),
            folder=self.context.scratch / "agent",
        )
        return asyncio.run(self._run(assignment, opening, socket, limit))

    def end(self, ending: Ending | None) -> None:
        if not self._ended.done():
            self._ended.set_result(ending)

    async def opening(self) -> str:
        return await self._opening

    async def call(self, tool: str, arguments: dict[str, Any]) -> Reply:
        try:
            return Reply(await asyncio.to_thread(self._tools[tool].parse(arguments).run, self.seat))
        except Superseded as refusal:
            self.end(STOPPED)
            return Reply(str(refusal), refused=True)
        except Unavailable as outage:
            return Reply(f"{outage} That is no fault of yours: call again.", refused=True)
        except HQError as refusal:
            return Reply(f"Refused: {refusal}", refused=True)
        except Exception:
            log.exception("a tool failed", tool=tool)
            return Reply("HQ failed at this call, and changed nothing.", refused=True)

    async def before_tool(self, use: ToolUse) -> str | None:
        return None

    async def after_tool(self, use: ToolUse, *, failed: bool) -> str | None:
        return None

    async def next_interruption(self) -> str:
        return await asyncio.Future()

    def turn_over(self, failure: str | None) -> None:
        self.end(Ending(Cause.FAILED, one_line(failure, 400)) if failure else None)

    def note(self, kind: str, text: str) -> None:
        self.lines += 1
        self._unarchived.append((kind, text))

    @asynccontextmanager
    async def watching(self) -> AsyncIterator[None]:
        """What runs beside the conversation."""
        yield

    async def _run(
        self, assignment: Assignment, opening: Callable[[], str], socket: Path, limit: timedelta
    ) -> Ending | None:
        self._ended: asyncio.Future[Ending | None] = asyncio.Future()
        late = Ending(Cause.FAILED, f"it ran for over {limit // timedelta(minutes=1)} minutes")
        asyncio.get_running_loop().call_later(limit.total_seconds(), self.end, late)
        async with self.gateway.serving(socket), self.watching():
            self._opening: asyncio.Future[str] = asyncio.Future()
            talk = asyncio.create_task(converse(assignment, self))
            try:
                self._opening.set_result(await asyncio.to_thread(opening))
                while not (await asyncio.wait([self._ended], timeout=TICK_SECONDS))[0]:
                    if self.context.leaving.is_set():
                        self.end(STOPPED)
                    await asyncio.to_thread(self._archive)
            finally:
                end_descendants()
                talk.cancel()
                await asyncio.wait([talk])
        self._archive()
        return self._ended.result()

    def _archive(self) -> None:
        if lines := self._unarchived[:]:
            with suppress(Unavailable):
                with self.context.db.read() as tx:
                    archive(tx, self.seat.run.id, lines)
                del self._unarchived[: len(lines)]
