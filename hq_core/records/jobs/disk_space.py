"""A host that is short of disk takes no job that would fail for it, and the owner is told."""

from datetime import timedelta

from hq_core.base.limits import FULL_DISK_BYTES, MIB, SANDBOX_SPARE_DISK_BYTES
from hq_core.base.storage import preferences
from hq_core.base.storage.database import Tx
from hq_core.model.jobs import Host, Queue
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say

# A disk that hovers around the limit is one piece of news, until it has had room for this long.
ONE_EPISODE = timedelta(hours=1)


def has_room(host: Host, queue: Queue) -> bool:
    """Roles and checks build in a sandbox, whose guard would end them. Other jobs write little."""
    builds = queue in (Queue.INCARNATIONS, Queue.CHECKS)
    needed = SANDBOX_SPARE_DISK_BYTES if builds else FULL_DISK_BYTES
    return host.free_disk_bytes is None or host.free_disk_bytes >= needed


def tell_of_low_disk(tx: Tx, host: Host) -> None:
    key = preferences.low_disk_at(host.name)
    last_low = key.get(tx)
    key.set(tx, tx.now)
    if last_low is None or tx.now - last_low > ONE_EPISODE:
        free, needed = (host.free_disk_bytes or 0) // MIB, SANDBOX_SPARE_DISK_BYTES // MIB
        say(tx, phrase(tx, "disk-low", host=host.name, free=free, needed=needed))
