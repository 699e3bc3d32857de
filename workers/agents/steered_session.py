"""An incarnation's session. Between its steps it hears steering, and a RED cuts a step short."""

import asyncio
import os
import threading
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, closing, suppress

from hq_core.base.errors import HQError
from hq_core.base.storage.listener import Listener
from hq_core.base.texts import render
from hq_core.model.steering import Level
from hq_core.model.team import Run, Stop
from hq_core.records.jobs.endings import Cause, Ended, Ending
from hq_core.records.team.runs import RUN_NEWS
from hq_core.rules.steering.governor import note_vitals
from hq_core.rules.steering.packets import unheard_packet
from hq_core.rules.steering.phases import command_ended, phase_of
from workers.agents.handoff import Handoff
from workers.agents.packets import take_packet
from workers.agents.session import Results, Session
from workers.agents.toolbox import RoleContext
from workers.base.tool import Reply, Tool
from workers.models.conversation import Call
from workers.sandbox_tools.tools import SANDBOX_TOOLS

VITALS_SECONDS = 5


class SteeredSession(Session):
    tool_context: RoleContext

    def __init__(
        self, tool_context: RoleContext, system: str, tools: Mapping[str, type[Tool]]
    ) -> None:
        super().__init__(tool_context, system, tools)
        self.handoff = Handoff(self.model, self.conversation)
        self._step: asyncio.Task[list[Reply]] | None = None
        self._step_yields_to_red = False
        self._packet: str | None = None  # taken in this turn, and told after its results
        self._awaits_process = False
        self._signs_of_life: object = None

    async def take_step(self, calls: Sequence[Call]) -> list[Reply]:
        if self.tool_context.final_action:
            return [Reply(render("not_run.md", why="ended"), failed=True)] * len(calls)
        is_sandboxed = calls[0].tool in SANDBOX_TOOLS
        # A checkpoint is worth keeping, and `submit` delivers what is unheard by itself.
        await self._at_boundary(hears=is_sandboxed)
        if self._packet or self.tool_context.heard_packet:
            return [Reply(render("not_run.md", why="steering"), failed=True)] * len(calls)
        self._step = step = asyncio.create_task(super().take_step(calls))
        self._step_yields_to_red = calls[0].tool == "Bash" or self.only_reads(calls[0])
        try:
            await asyncio.wait([step])
        finally:
            self._step = None
            step.cancel()
            await asyncio.wait([step])
        if step.cancelled():
            await self._at_boundary(hears=True)
            return [Reply(render("not_run.md", why="cut"), failed=True)] * len(calls)
        await self._follow_phase(calls[0], step.result()[0])
        return step.result()

    async def is_done(self, results: Results) -> bool:
        if self.tool_context.final_action:
            return True
        has_commented = any(call.tool == "comment" and not reply.failed for call, reply in results)
        if self.handoff.nearing and self.handoff.is_told and (has_commented or not results):
            await super().hand_back(results)
            raise await self.model.ended_by_budget(self.handoff.nearing)
        return False

    async def hand_back(self, results: Results) -> bool:
        await super().hand_back(self.handoff.fit(results))
        self.handoff.check_budget()
        if self.tool_context.final_action:
            return False
        await self._at_boundary(hears=True)
        news = [text for text in (self._packet, self.handoff.take_notice()) if text]
        self._packet, self.tool_context.heard_packet = None, False
        for text in news:
            self.tell(text)
        return bool(news)

    async def reminder(self) -> str:
        return render("reminder_for_role.md")

    @asynccontextmanager
    async def watching(self) -> AsyncIterator[None]:
        news, over = asyncio.Event(), threading.Event()
        listening = (asyncio.get_running_loop(), news, over)
        threading.Thread(target=self._listen, args=listening, daemon=True).start()
        watcher = asyncio.create_task(self._watch(news))
        try:
            yield
        finally:
            over.set()
            watcher.cancel()

    async def _at_boundary(self, *, hears: bool) -> None:
        """The news of a stop may still be on its way, and no new step may start after one."""
        with suppress(HQError):
            run, level = await asyncio.to_thread(self._read_steering)
            if run.stop:
                raise Ended(_stopped(run))
            if level and hears and not self._packet:
                self._packet = await asyncio.to_thread(take_packet, self.tool_context)

    async def _follow_phase(self, call: Call, reply: Reply) -> None:
        """The first command of a phase ends the quiet window if it fails."""
        if call.tool == "Bash" and self._awaits_process:
            self._awaits_process = False
            await asyncio.to_thread(self._command_ended, reply.failed)
        self._awaits_process |= call.tool == "phase"

    def _listen(
        self, loop: asyncio.AbstractEventLoop, news: asyncio.Event, over: threading.Event
    ) -> None:
        with closing(Listener(self.context.db, RUN_NEWS)) as listener, suppress(RuntimeError):
            loop.call_soon_threadsafe(news.set)
            while not over.is_set():
                if str(self.tool_context.run.id) in listener.wait(1):
                    loop.call_soon_threadsafe(news.set)

    async def _watch(self, news: asyncio.Event) -> None:
        with suppress(HQError):  # the first call that needs the sandbox says what is wrong
            await self.shell.start()
        while True:
            try:
                async with asyncio.timeout(VITALS_SECONDS):
                    await news.wait()
            except TimeoutError:
                with suppress(HQError):
                    await asyncio.to_thread(self._report_vitals)
            news.clear()
            with suppress(HQError):
                await self._apply_steering(news)

    async def _apply_steering(self, news: asyncio.Event) -> None:
        step = self._step
        run, level = await asyncio.to_thread(self._read_steering)
        if step is not self._step:
            news.set()  # a boundary lay in between, so what was read may be out of date
        elif run.stop and not (run.stop is Stop.AT_BOUNDARY and step):
            self.end(_stopped(run))
        elif level is Level.RED and step and self._step_yields_to_red:
            step.cancel()

    def _read_steering(self) -> tuple[Run, Level | None]:
        """The run as it stands, and the level of a packet that it has not heard."""
        with self.context.db.read() as tx:
            run = tx.get_one(Run, self.tool_context.run.id)
            assert run.task_id
            packet = unheard_packet(tx, run.task_id)
            return run, packet.level if packet else None

    def _command_ended(self, failed: bool) -> None:
        with suppress(HQError), self.tool_context.working() as (tx, run, task):
            command_ended(tx, run, task, failed=failed)

    def _report_vitals(self) -> None:
        signs = (self.events, self.model.bytes_received, self.shell.work_done())
        moved, self._signs_of_life = signs != self._signs_of_life, signs
        with self.context.db.write_unlocked() as tx:
            phase = phase_of(tx, self.tool_context.run)
            made = (
                phase and phase.artifact and self.tool_context.workshop.clone.path / phase.artifact
            )
            note_vitals(
                tx,
                self.tool_context.run.id,
                busy=bool(self._step or self.model.is_waiting),
                moved=moved,
                artifact_present=bool(made and os.path.lexists(made)),
            )


def _stopped(run: Run) -> Ending:
    return Ending(Cause.FAILED if run.stop is Stop.AS_HUNG else Cause.INTERRUPTED, run.reason)
