"""Which workers are there, how much they can take, and which of them can do a job."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import bindparam, delete, select

from hq_core.base.storage.database import Tx
from hq_core.model.delivery import Surface
from hq_core.model.jobs import Host, Job, Queue
from hq_core.records.jobs.disk_space import has_room, tell_of_low_disk

PRESENCE = timedelta(seconds=15)
_SEEN = select(Host).where(Host.seen_at > bindparam("since"))


def register_host(
    tx: Tx,
    name: str,
    slots: int,
    unseen_surfaces: Sequence[str] = (),
    free_disk_bytes: int | None = None,
    workers: Sequence[tuple[str, int]] = (),
) -> bool:
    """Records that a host is present. Returns True when it is new, or back."""
    known = tx.get(Host, name)
    is_news = known is None or known.seen_at <= tx.now - PRESENCE
    host = Host(name=name, slots=slots, unseen_surfaces=list(unseen_surfaces), seen_at=tx.now)
    host.free_disk_bytes, host.workers = free_disk_bytes, [list(each) for each in workers]
    if not has_room(host, Queue.INCARNATIONS):
        host.slots = 0
        tell_of_low_disk(tx, host)
    tx.merge(host)
    return is_news


def unregister_host(tx: Tx, name: str) -> None:
    tx.execute(delete(Host).where(Host.name == name))


def present_hosts(tx: Tx) -> Sequence[Host]:
    return tx.scalars(_SEEN, {"since": tx.now - PRESENCE}).all()


def is_short_of_disk(tx: Tx, queue: Queue) -> bool:
    """There are hosts, and none of them has the room for this queue's jobs."""
    hosts = present_hosts(tx)
    return bool(hosts) and not any(has_room(host, queue) for host in hosts)


def eligible_hosts(tx: Tx, job: Job, hosts: Sequence[Host]) -> Sequence[Host]:
    hosts = [host for host in hosts if has_room(host, job.queue)]
    fewest_unseen = min((len(host.unseen_surfaces) for host in hosts), default=0)
    if job.queue is Queue.TACTS:  # the producer may read any surface
        return [host for host in hosts if len(host.unseen_surfaces) == fewest_unseen]
    if job.surface_id is None or not any(host.unseen_surfaces for host in hosts):
        return hosts
    surface = tx.get_one(Surface, job.surface_id).name
    return [host for host in hosts if surface not in host.unseen_surfaces]
