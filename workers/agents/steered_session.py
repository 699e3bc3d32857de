"""An incarnation's session: it hears steering and one budget notice, and nothing else."""

import asyncio
import os
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from typing import Any

from hq_core.errors import HQError
from hq_core.jobs.endings import Cause, Ending
from hq_core.steering.governor import note_vitals
from hq_core.steering.packets import unheard_packet
from hq_core.steering.phases import command_ended, hear, phase_of
from hq_core.steering.tables import Level
from hq_core.storage.listener import Listener
from hq_core.team.runs import RUN_NEWS
from hq_core.team.tables import Run, Stop
from hq_core.texts import render
from workers.agents.claude import PROCESS_NAME
from workers.agents.runtime import Reply, ToolUse
from workers.agents.session import Session
from workers.agents.toolbox import RoleSeat, Tool
from workers.descendants import work_done_below

VITALS_SECONDS = 5


class SteeredSession(Session):
    seat: RoleSeat

    def __init__(self, seat: RoleSeat, tools: dict[str, type[Tool]]) -> None:
        super().__init__(seat, tools)
        self._running = 0
        self._steered_in_turn = -1
        self._stop_at_boundary: Ending | None = None
        self._awaits_process = False
        self._signs_of_life: object = None

    async def call(self, tool: str, arguments: dict[str, Any]) -> Reply:
        if self._tools[tool].interruptible and not self._was_steered_this_turn():
            return await super().call(tool, arguments)
        async with self._steering:
            if self._was_steered_this_turn():
                return Reply(render("not_run.md"), refused=True)
            reply = await super().call(tool, arguments)
            self._awaits_process |= tool == "phase"
            if self.seat.heard_packet:
                self.seat.heard_packet, self._steered_in_turn = False, self.gateway.requests
            if self.seat.last_word:
                await self._end_unanswered(None)
            return reply

    async def before_tool(self, use: ToolUse) -> str | None:
        await self._stop_if_asked()
        if self._was_steered_this_turn():
            return render("not_run.md")
        # A checkpoint is worth keeping, and `submit` delivers what is unheard by itself.
        if not use.is_hq and (packet := await self._hear()):
            return f"{packet}\n{render('not_run.md')}"
        self._running += 1
        return None

    async def after_tool(self, use: ToolUse, *, failed: bool) -> str | None:
        self._running = max(0, self._running - 1)
        await self._stop_if_asked()
        if use.is_command and self._awaits_process:
            self._awaits_process = False
            await asyncio.to_thread(self._process_ended, failed)
        if self._was_steered_this_turn():
            return None
        return "\n\n".join(filter(None, [await self._hear(), self.gateway.take_notice()])) or None

    async def next_interruption(self) -> str:
        text = await self._interruptions.get()
        self._running = 0
        return text

    @asynccontextmanager
    async def watching(self) -> AsyncIterator[None]:
        self._steering, self._running = asyncio.Lock(), 0
        self._interruptions: asyncio.Queue[str] = asyncio.Queue()
        news, over = asyncio.Event(), threading.Event()
        listening = (asyncio.get_running_loop(), news, over)
        threading.Thread(target=self._listen, args=listening, daemon=True).start()
        watcher = asyncio.create_task(self._watch(news))
        try:
            yield
        finally:
            over.set()
            watcher.cancel()

    def _listen(
        self, loop: asyncio.AbstractEventLoop, news: asyncio.Event, over: threading.Event
    ) -> None:
        with closing(Listener(self.context.db, RUN_NEWS)) as listener, suppress(RuntimeError):
            loop.call_soon_threadsafe(news.set)
            while not over.is_set():
                if str(self.seat.run.id) in listener.wait(1):
                    loop.call_soon_threadsafe(news.set)

    async def _watch(self, news: asyncio.Event) -> None:
        while True:
            try:
                await asyncio.wait_for(news.wait(), VITALS_SECONDS)
            except TimeoutError:
                with suppress(HQError):
                    await asyncio.to_thread(self._report_vitals)
            news.clear()
            with suppress(HQError):
                self._obey(await asyncio.to_thread(self._read_run))
            if red := await self._hear(only=Level.RED):
                self._interruptions.put_nowait(red)

    def _obey(self, run: Run) -> None:
        if run.stop:
            cause = Cause.FAILED if run.stop is Stop.AS_HUNG else Cause.INTERRUPTED
            self._stop_at_boundary = Ending(cause, run.reason)
            if run.stop is not Stop.AT_BOUNDARY or not self._running:
                self.end(self._stop_at_boundary)

    async def _stop_if_asked(self) -> None:
        # The news of a stop may still be on its way, and no new command may start after one.
        with suppress(HQError):
            self._obey(await asyncio.to_thread(self._read_run))
        if self._stop_at_boundary and not self._running:
            await self._end_unanswered(self._stop_at_boundary)

    async def _end_unanswered(self, ending: Ending | None) -> None:
        """The agent gets no answer, and so makes no further model request."""
        self.end(ending)
        await asyncio.Future()

    def _was_steered_this_turn(self) -> bool:
        return self._steered_in_turn == self.gateway.requests

    async def _hear(self, only: Level | None = None) -> str | None:
        async with self._steering:
            with suppress(HQError):
                if text := await asyncio.to_thread(self._take_packet, only):
                    self._steered_in_turn = self.gateway.requests
                    return text
        return None

    def _take_packet(self, only: Level | None) -> str | None:
        assert self.seat.run.task_id
        with self.context.db.read() as tx:
            packet = unheard_packet(tx, self.seat.run.task_id)
        if packet is None or only not in (None, packet.level):
            return None
        with self.seat.working() as (tx, run, task):
            return hear(tx, run, task)

    def _process_ended(self, failed: bool) -> None:
        with suppress(HQError), self.seat.working() as (tx, run, task):
            command_ended(tx, run, task, failed=failed)

    def _read_run(self) -> Run:
        with self.context.db.read() as tx:
            return tx.get_one(Run, self.seat.run.id)

    def _report_vitals(self) -> None:
        signs = (self.lines, self.gateway.bytes_moved, work_done_below(PROCESS_NAME))
        moved, self._signs_of_life = signs != self._signs_of_life, signs
        with self.context.db.read() as tx:
            phase = phase_of(tx, self.seat.run)
            made = phase and phase.artifact and self.seat.workshop.clone.path / phase.artifact
            note_vitals(
                tx,
                self.seat.run.id,
                busy=bool(self._running or self.gateway.in_flight),
                moved=moved,
                artifact_present=bool(made and os.path.lexists(made)),
            )
