"""What bounds each request on a connection, so that a server that floods costs little."""

import anyio

from hq_core.base.limits import MCP_MESSAGES, MCP_OUTPUT_BYTES, MIB


class Watch:
    """The SDK's transports swallow errors, so a fault is noted here and cancels the connection."""

    def __init__(self) -> None:
        self.scope = anyio.CancelScope()
        self.fault = ""
        self.status = 0  # of the last HTTP reply to a message
        self.last_words = b""  # the end of a command's errors, and of what was not a message
        self._bytes = self._lines = 0

    def allow(self, seconds: float) -> None:
        """Starts the counts anew, for the next request."""
        self.scope.deadline = anyio.current_time() + seconds
        self.status = self._bytes = self._lines = 0

    def stop(self, fault: str) -> None:
        self.fault = self.fault or fault
        self.scope.cancel()

    def admits(self, chunk: bytes, end_of_message: bytes) -> bool:
        self._bytes += len(chunk)
        self._lines += chunk.count(end_of_message)
        if self._bytes > MCP_OUTPUT_BYTES:
            self.stop(f"it sent over {MCP_OUTPUT_BYTES // MIB} MiB")
        elif self._lines > MCP_MESSAGES:
            self.stop(f"it sent over {MCP_MESSAGES:,} messages")
        return not self.fault
