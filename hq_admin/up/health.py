"""Whether a part serves on this home. A part that does holds a lock, which dies with it."""

import fcntl
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from hq_admin.queue import queue, require_redis
from hq_admin.servers.locks import lock_file, try_lock
from hq_core.base.errors import Unavailable
from hq_core.base.settings import Settings


@contextmanager
def mark_ready(settings: Settings, part: str) -> Iterator[None]:
    with _ready_file(settings, part) as ready:
        fcntl.flock(ready, fcntl.LOCK_SH)
        yield


def is_ready(settings: Settings, part: str) -> bool:
    with _ready_file(settings, part) as ready:
        return not try_lock(ready)


def require_healthy(settings: Settings, part: str) -> None:
    from hq_admin.connect import database

    if not is_ready(settings, part):
        raise Unavailable(f"No {part} is serving on {settings.home}: read its log, or run `hq up`.")
    with queue(settings) as settings, database(settings):
        require_redis(settings)


def _ready_file(settings: Settings, part: str) -> AbstractContextManager[int]:
    return lock_file(settings.home / f"{part}.lock")
