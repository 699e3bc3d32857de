"""The loop: ask the model, run its calls, and tell it the results, until something ends the run."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from datetime import timedelta
from itertools import groupby

import structlog

from hq_core.base.errors import HQError, Refused, Superseded, Unavailable
from hq_core.base.plain_text import one_line
from hq_core.base.texts import render
from hq_core.model.team import EventKind
from hq_core.records.jobs.endings import STOPPED, Cause, Ended, Ending
from hq_core.records.team.runs import Event, archive
from workers.agents.first_step import is_exploring
from workers.agents.handouts import FILES
from workers.agents.repetition import ENDED_AT, POINTED_OUT_AT, RepetitionDetector
from workers.agents.toolbox import AsyncTool, HqTool, ToolContext, run_tool
from workers.base.descendants import end_descendants
from workers.base.tool import Reply, Tool
from workers.models.conversation import Call, Conversation, Turn
from workers.models.metered_model import MeteredModel
from workers.sandbox.box import Box, Mount
from workers.sandbox_tools.shell import Shell
from workers.sandbox_tools.tools import SandboxTool

TICK_SECONDS = 0.5
READS_AT_ONCE = 8

Results = list[tuple[Call, Reply]]

log = structlog.get_logger()


class Session:
    """What a tact and an incarnation share. Each says when its job is done, and what it hears."""

    def __init__(
        self, tool_context: ToolContext, system: str, tools: Mapping[str, type[Tool]]
    ) -> None:
        self.tool_context, self.context, self.tools = tool_context, tool_context.job, tools
        self.model = MeteredModel(
            self.context.db, self.context.settings, tool_context.run, tool_context.role
        )
        self.conversation = Conversation(system, [tool.spec() for tool in tools.values()])
        self.events = 0
        self._unarchived: list[Event] = []
        self._calls_in_threads = 0

    def run(self, box: Box, opening: str, limit: timedelta) -> Ending | None:
        """Runs the loop, and returns None if the job is done.

        No process of the run is left. A second call continues the conversation.
        """
        box = replace(box, mounts=(*box.mounts, Mount(self.tool_context.handouts.folder, FILES)))
        self.shell = Shell(box, self.context.scratch / "shell")
        self.tell(opening)
        return asyncio.run(self._run(limit))

    def end(self, ending: Ending | None) -> None:
        if not self._ended.done():
            self._ended.set_result(ending)

    def tell(self, text: str) -> None:
        self.conversation.tell(text)
        self._note(Event(EventKind.HEARD, text))

    def show(self, reply: Reply) -> None:
        self.conversation.show(reply)
        self._note(Event(EventKind.HEARD, reply.text))

    async def begin(self) -> None:
        """Adds to the opening what needs the sandbox."""

    async def take_step(self, calls: Sequence[Call]) -> list[Reply]:
        """Runs one call, or several that only read."""
        return await asyncio.gather(*map(self._call, calls))

    async def is_done(self, results: Results) -> bool:
        """Called after each turn, and with no results if the model made no call."""
        raise NotImplementedError

    async def reminder(self) -> str:
        """The text for a model that stopped with its job undone."""
        raise NotImplementedError

    async def hand_back(self, results: Results) -> bool:
        """Adds what the model hears next. True if that is more than the results."""
        for call, reply in results:
            self.conversation.add_result(call, reply)
            self._note(Event(EventKind.RESULT, reply.text, call.tool, reply.failed))
        return False

    @asynccontextmanager
    async def watching(self) -> AsyncIterator[None]:
        """What runs beside the conversation."""
        yield

    async def _run(self, limit: timedelta) -> Ending | None:
        self._ended: asyncio.Future[Ending | None] = asyncio.Future()
        late = Ending(Cause.FAILED, f"it ran for over {limit // timedelta(minutes=1)} minutes")
        asyncio.get_running_loop().call_later(limit.total_seconds(), self.end, late)
        async with self.model.connected(), self.watching():
            loop = asyncio.create_task(self._loop_until_ended())
            try:
                while not (await asyncio.wait([self._ended], timeout=TICK_SECONDS))[0]:
                    if self.context.leaving.is_set():
                        self.end(STOPPED)
                    await asyncio.to_thread(self._archive)
            finally:
                loop.cancel()
                await asyncio.wait([loop])
                await self.shell.close()
                if servers := self.tool_context.servers:
                    await servers.aclose()
                if self._calls_in_threads:
                    end_descendants()
        self._archive()
        return self._ended.result()

    async def _loop_until_ended(self) -> None:
        try:
            await self._loop()
            self.end(None)
        except Ended as ended:
            self.end(ended.ending)
        except Superseded:
            self.end(STOPPED)
        except Unavailable as outage:
            self.end(Ending(Cause.INTERRUPTED, str(outage)))
        except Exception as failure:
            if not self._ended.done():
                self._ended.set_exception(failure)

    async def _loop(self) -> None:
        await self.begin()
        repetition, was_reminded = RepetitionDetector(), False
        while True:
            turn = await self.model.reply(self.conversation)
            results = await self._take_turn(turn)
            is_done = await self.is_done(results)
            heard_more = await self.hand_back(results)
            if is_done:
                return
            if results:
                self._break_repetition(repetition, results)
            elif turn.mishap:
                if repetition.repeats([turn.mishap]) >= ENDED_AT:
                    raise Ended(Ending(Cause.FAILED, f"its replies kept arriving {turn.mishap}"))
                self.tell(render("unusable_reply.md", mishap=turn.mishap))
            elif not heard_more:
                if was_reminded:
                    return
                self.tell(await self.reminder())
                was_reminded = True

    async def _take_turn(self, turn: Turn) -> Results:
        for kind, text in ((EventKind.THOUGHT, turn.thought), (EventKind.SAID, turn.said)):
            if text.strip():
                self._note(Event(kind, text))
        self.model.is_starting_up &= all(map(is_exploring, turn.calls))
        results: Results = []
        for step in self._steps(turn.calls):
            for call in step:
                self._note(Event(EventKind.CALL, _written(call), call.tool))
            results += zip(step, await self.take_step(step), strict=True)
        return results

    def _steps(self, calls: Sequence[Call]) -> list[list[Call]]:
        steps = []
        for only_reads, group in groupby(calls, self.only_reads):
            run, width = list(group), READS_AT_ONCE if only_reads else 1
            steps += [run[start : start + width] for start in range(0, len(run), width)]
        return steps

    def only_reads(self, call: Call) -> bool:
        return call.tool in self.tools and self.tools[call.tool].only_reads

    def _break_repetition(self, repetition: RepetitionDetector, results: Results) -> None:
        repeats = repetition.repeats(f"{_written(call)} {reply!r}" for call, reply in results)
        tool = one_line(results[-1][0].tool, 60)
        if repeats >= ENDED_AT:
            raise Ended(Ending(Cause.FAILED, f"it kept calling {tool}, with the same result"))
        if repeats == POINTED_OUT_AT:
            self.tell(render("circles.md", tools=self.tools))

    async def _call(self, call: Call) -> Reply:
        try:
            tool = self._parse(call)
            if isinstance(tool, SandboxTool):
                return await tool.run(self.shell)
            if isinstance(tool, AsyncTool):
                return await tool.reply(self.tool_context, self.shell)
            assert isinstance(tool, HqTool)
            await tool.collect(self.shell)
            result = await self._in_thread(lambda: run_tool(tool, self.tool_context))
            return Reply(result) if isinstance(result, str) else await result.run(self.shell)
        except (Superseded, Ended):
            raise
        except Unavailable as outage:
            return Reply(f"{outage} That is no fault of yours: call again.", failed=True)
        except HQError as refusal:
            return Reply(f"Refused: {refusal}", failed=True)
        except Exception:
            log.exception("a tool failed", tool=call.tool)
            return Reply("HQ failed at this call, and changed nothing.", failed=True)

    async def _in_thread(self, work: Callable[[], str | SandboxTool]) -> str | SandboxTool:
        """A thread cannot be cancelled, so one that is left behind is ended by its processes."""
        self._calls_in_threads += 1
        try:
            result = await asyncio.to_thread(work)
        except Exception:
            self._calls_in_threads -= 1
            raise
        self._calls_in_threads -= 1
        return result

    def _parse(self, call: Call) -> Tool:
        if call.is_cut:
            raise Refused(
                "Your reply reached its greatest length inside this call, so it did not run. "
                "Do the same in smaller pieces."
            )
        if call.tool not in self.tools:
            known = ", ".join(self.tools)
            raise Refused(f"You have no tool {one_line(call.tool, 60)!r}. Yours are: {known}.")
        if isinstance(call.arguments, str):
            raise Refused("The arguments are not a valid JSON object. Correct that and call again.")
        return self.tools[call.tool].parse(call.arguments)

    def _note(self, event: Event) -> None:
        self.events += 1
        self._unarchived.append(event)

    def _archive(self) -> None:
        if events := self._unarchived[:]:
            with suppress(Unavailable):
                with self.context.db.write_unlocked() as tx:
                    archive(tx, self.tool_context.run.id, events)
                del self._unarchived[: len(events)]


def _written(call: Call) -> str:
    arguments = call.arguments
    text = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
    return f"{call.tool} {text}"
