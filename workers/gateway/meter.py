"""Reading usage from a reply as it passes."""

import re
from decimal import Decimal

from pydantic import BaseModel, Field, NonNegativeInt, ValidationError

from hq_core.budgets.money import ZERO
from hq_core.budgets.prices import Usage
from hq_core.limits import MOST_USD

_TELLING = re.compile(rb'"(message_start|message_delta|message_stop|error)"')


class _CacheWrites(BaseModel):
    ephemeral_1h_input_tokens: NonNegativeInt | None = None


class _Reported(BaseModel):
    input_tokens: NonNegativeInt | None = None
    output_tokens: NonNegativeInt | None = None
    cache_read_input_tokens: NonNegativeInt | None = None
    cache_creation_input_tokens: NonNegativeInt | None = None
    cache_creation: _CacheWrites | None = None
    cost: Decimal | None = Field(None, le=MOST_USD)  # OpenRouter's own figure


class _Event(BaseModel):
    type: str = ""
    usage: _Reported | None = None
    message: "_Event | None" = None
    error: object = None


class Meter:
    """Counts are cumulative, and the output is final only in a stream's last `message_delta`."""

    def __init__(self, *, streamed: bool, hour_cache: bool) -> None:
        self._streamed, self._hour_cache = streamed, hour_cache
        self._unread = bytearray()
        self._reported = _Reported()
        self._has_output = False
        self.ended = False
        self.failed = False

    def feed(self, chunk: bytes) -> None:
        self._unread += chunk
        if self._streamed and b"\n" in chunk:
            *lines, self._unread = self._unread.split(b"\n")
            for line in lines:
                if line.startswith(b"data:") and _TELLING.search(line):
                    self._read(line[5:])

    def finish(self) -> None:
        self._read(self._unread.removeprefix(b"data:"))

    @property
    def is_exact(self) -> bool:
        return self.ended and self._has_output and self.usage.context > 0

    @property
    def charged(self) -> Decimal:
        return self._reported.cost or ZERO

    @property
    def usage(self) -> Usage:
        seen = self._reported
        written = seen.cache_creation_input_tokens or 0
        hour = written if self._hour_cache else 0
        if seen.cache_creation:
            hour = min(written, seen.cache_creation.ephemeral_1h_input_tokens or 0)
        read = seen.cache_read_input_tokens or 0
        return Usage(seen.input_tokens or 0, seen.output_tokens or 0, read, written - hour, hour)

    def _read(self, data: bytearray) -> None:
        try:
            event = _Event.model_validate_json(data)
        except ValidationError:
            return
        if reported := (event.message or event).usage:
            given = {name: value for name, value in reported if value is not None}
            # Some proxies repeat the input as zero at the end, which tells nothing.
            if not any(given.get(name) for name in given if name.endswith("input_tokens")):
                given = {name: value for name, value in given.items() if "input" not in name}
            self._reported = self._reported.model_copy(update=given)
            self._has_output |= event.type != "message_start" and "output_tokens" in given
        self.ended |= event.type in ("message_stop", "message")
        self.failed |= event.error is not None
