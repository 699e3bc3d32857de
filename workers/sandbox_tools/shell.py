"""A run's sandbox, kept open from one tool call to the next."""

import asyncio
import json
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import Any, Literal

from pydantic import Base64Bytes, BaseModel

from hq_core.base.limits import FILE_TOOL_TIME, TOOL_ANSWER_BYTES, TOOL_REPLY_CHARACTERS
from workers.base.tool import Picture, Reply
from workers.sandbox.box import Box
from workers.sandbox_tools.equipment import COMMAND, LOGS, OUTPUT, with_tools
from workers.sandbox_tools.open_box import OpenBox

# How long the sandbox gets to end a call itself, before it is ended whole.
WIND_UP_SECONDS = 10
RESTARTED = "Background processes and /tmp are gone; the workspace is kept."


class Answer(BaseModel):
    """A call's answer. The agent's commands could forge one, so it is checked like any input."""

    text: str
    failed: bool
    pictures: list[tuple[Literal["image/png", "image/jpeg"], Base64Bytes]]
    folder: str | None


class Shell:
    def __init__(self, box: Box, folder: Path) -> None:
        self._box, self._folder = box, folder
        self._open: OpenBox | None = None
        self._starting = asyncio.Lock()
        self._cwd = box.cwd
        self._commands = 0
        self._untold = ""  # that the sandbox died between calls

    @property
    def output_folder(self) -> Path:
        """The host's side of `LOGS`."""
        return self._folder / OUTPUT

    async def start(self) -> None:
        await self._running()

    async def close(self) -> None:
        async with self._starting:
            if self._open:
                await self._open.close()
                self._open = None

    def work_done(self) -> int:
        """Changes whenever the agent's commands compute, read or write."""
        return self._open.work_done() if self._open else 0

    async def run_command(self, command: str, time: timedelta) -> Reply:
        self._commands += 1
        seconds, log = time.total_seconds(), f"{LOGS}/{self._commands}.log"
        arguments = {"command": command, "seconds": seconds, "log": log}
        return await self.call("Bash", arguments, time + timedelta(seconds=WIND_UP_SECONDS))

    async def call(
        self, tool: str, arguments: dict[str, Any], time: timedelta = FILE_TOOL_TIME
    ) -> Reply:
        sandbox = await self._running()
        request = {"tool": tool, "arguments": arguments, "folder": self._cwd, "home": self._box.cwd}
        try:
            async with asyncio.timeout(time.total_seconds()):
                answer = Answer.model_validate(json.loads(await _exchange(sandbox, request)))
        except TimeoutError:
            reply = Reply(f"HQ ended the call after {time.total_seconds():g} s.", failed=True)
        except (ValueError, RecursionError, OSError):
            reply = Reply(await self._why_unanswered(sandbox), failed=True)
        else:
            self._cwd = answer.folder or self._cwd
            pictures = tuple(Picture(content, kind) for kind, content in answer.pictures)
            # A name or a file that is not UTF-8 leaves surrogates, which no provider takes.
            text = answer.text[:TOOL_REPLY_CHARACTERS].encode(errors="replace").decode()
            reply = Reply(text.replace("\0", "␀"), answer.failed, pictures)
        untold, self._untold = self._untold, ""
        return replace(reply, text=untold + reply.text)

    async def _running(self) -> OpenBox:
        async with self._starting:
            if self._open and not self._open.alive:
                await self._open.close()
                self._untold = f"[Before this call: {_exit_message(self._open)}]\n"
                self._open = None
            if not self._open:
                # This runs in a thread, as the first use may download ripgrep.
                argv = await asyncio.to_thread(
                    lambda: with_tools(self._box, self._folder).argv(COMMAND)
                )
                sandbox = OpenBox(argv)
                try:
                    await sandbox.wait_until_ready()
                except BaseException:
                    await sandbox.close()
                    raise
                self._open = sandbox
            return self._open

    async def _why_unanswered(self, sandbox: OpenBox) -> str:
        if not await sandbox.dies_within(1):
            return "The process that ran this call crashed, was killed or could not start."
        await sandbox.close()
        if self._open is sandbox:
            self._open = None
        return _exit_message(sandbox)


async def _exchange(sandbox: OpenBox, request: dict[str, Any]) -> bytes:
    line = sandbox.connect()
    reader, writer = await asyncio.open_unix_connection(sock=line, limit=TOOL_ANSWER_BYTES)
    try:
        writer.write(json.dumps(request).encode() + b"\n")
        answer = await reader.readline()
        writer.write(b".")
        return answer
    except asyncio.CancelledError:
        # The other side closes the line once all that the call started is gone.
        try:
            async with asyncio.timeout(WIND_UP_SECONDS):
                with suppress(OSError):
                    writer.write_eof()
                    while await reader.read(TOOL_ANSWER_BYTES):
                        pass
        except TimeoutError:
            await sandbox.close()
        raise
    finally:
        writer.close()


def _exit_message(sandbox: OpenBox) -> str:
    return f"{sandbox.final_output or 'The sandbox was killed.'} {RESTARTED}"
