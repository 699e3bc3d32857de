"""A server that is a command. The SDK's own transport would read a line of any length."""

import os
import signal
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import anyio
from anyio.abc import ObjectReceiveStream, ObjectSendStream, Process
from mcp.client._transport import TransportStreams
from mcp.shared.message import SessionMessage
from mcp.types import jsonrpc_message_adapter

from hq_core.base.limits import KIB
from workers.actions.runner import bare_environment
from workers.mcp.link import Link, ServerFault, home_of
from workers.mcp.watch import Watch

KEPT_BYTES = 64 * KIB  # more than any secret, so that the cut leaves none in the shown end
LEAVING_SECONDS = 0.5
# Behind a company's proxy, `npx` and `uvx` download nothing without its certificates.
CERTIFICATES = ("SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE")


@asynccontextmanager
async def stdio_transport(link: Link, watch: Watch) -> AsyncIterator[TransportStreams]:
    connection, home = link.connection, home_of(link.settings, link.name)
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    certificates = {name: os.environ[name] for name in CERTIFICATES if name in os.environ}
    try:
        process = await anyio.open_process(
            connection.words,
            cwd=connection.folder or home,
            env=bare_environment() | certificates | {"HOME": str(home)} | connection.env,
            start_new_session=True,
        )
    except (OSError, ValueError) as failure:
        why = getattr(failure, "strerror", failure)
        raise ServerFault(link.name, f"{connection.words[0]} could not start ({why})") from None
    from_server, incoming = anyio.create_memory_object_stream[SessionMessage | Exception]()
    outgoing, to_server = anyio.create_memory_object_stream[SessionMessage]()
    try:
        async with from_server, incoming, outgoing, to_server, anyio.create_task_group() as tasks:
            tasks.start_soon(_read, process, from_server, watch)
            tasks.start_soon(_read_errors, process, watch)
            tasks.start_soon(_write, process, to_server)
            yield incoming, outgoing
            tasks.cancel_scope.cancel()
    finally:
        with anyio.CancelScope(shield=True):
            await _end(process)


async def _read(
    process: Process, session: ObjectSendStream[SessionMessage | Exception], watch: Watch
) -> None:
    assert process.stdout
    pending = bytearray()
    async for chunk in process.stdout:
        if not watch.admits(chunk, b"\n"):
            return
        pending += chunk
        if b"\n" not in chunk:
            continue
        *lines, pending = pending.split(b"\n")
        for line in lines:
            try:
                message = jsonrpc_message_adapter.validate_json(line.decode(errors="replace"))
            except ValueError:  # Many servers print a greeting among their messages.
                _keep(watch, bytes(line) + b"\n")
                continue
            with suppress(anyio.BrokenResourceError):
                await session.send(SessionMessage(message))
    with anyio.move_on_after(LEAVING_SECONDS):
        await process.wait()
    code = process.returncode
    watch.stop("it closed its output" if code is None else f"it ended with exit {code}")


async def _read_errors(process: Process, watch: Watch) -> None:
    assert process.stderr
    async for chunk in process.stderr:
        _keep(watch, chunk)


def _keep(watch: Watch, chunk: bytes) -> None:
    watch.last_words = (watch.last_words + chunk)[-KEPT_BYTES:]


async def _write(process: Process, session: ObjectReceiveStream[SessionMessage]) -> None:
    assert process.stdin
    async for each in session:
        line = each.message.model_dump_json(by_alias=True, exclude_unset=True)
        with suppress(anyio.BrokenResourceError, OSError):  # `_read` says how it ended
            await process.stdin.send(f"{line}\n".encode())


async def _end(process: Process) -> None:
    """The end of its input asks it to leave. Then its whole group is killed."""
    assert process.stdin
    with anyio.move_on_after(LEAVING_SECONDS), suppress(anyio.BrokenResourceError, OSError):
        await process.stdin.aclose()
        await process.wait()
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    with anyio.move_on_after(LEAVING_SECONDS), suppress(anyio.BrokenResourceError, OSError):
        await process.aclose()
