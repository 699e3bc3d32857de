"""Telegram allows a chat about one message a second, and short bursts."""

import asyncio
import time

BURST = 20
PER_SECOND = 1.0
# Cards are sent only while this many sends are left, so they never delay an answer.
KEPT_FROM_CARDS = 12


class RateLimiter:
    def __init__(self) -> None:
        self._left, self._at = float(BURST), time.monotonic()
        self._resumes = 0.0

    def left(self) -> float:
        now = time.monotonic()
        self._left, self._at = min(BURST, self._left + (now - self._at) * PER_SECOND), now
        return self._left

    def spend(self) -> None:
        self._left = self.left() - 1

    def hold(self, seconds: float) -> None:
        """After a 429, nothing goes before its time."""
        self._resumes = max(self._resumes, time.monotonic() + seconds)

    async def resume(self) -> None:
        while (seconds := self._resumes - time.monotonic()) > 0:
            await asyncio.sleep(seconds)
