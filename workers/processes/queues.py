"""RQ only delivers: a job carries its id, and Postgres says whether there is anything to do."""

from collections.abc import Sequence
from datetime import timedelta
from zlib import crc32

import rq
from redis import Redis
from rq.serializers import JSONSerializer
from sqlalchemy import select, update

from hq_core.base.limits import INCARNATION_TIME
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Database, Tx
from hq_core.model.jobs import Host, Job, Queue
from hq_core.records.jobs.hosts import eligible_hosts, present_hosts
from hq_core.records.jobs.leases import WAITING

QUEUED = "hq_queued"
ENTRY = "workers.processes.worker.perform"
# Every job has a tighter limit of its own, which keeps its work.
TIMEOUT = INCARNATION_TIME + timedelta(hours=2)
# The record is in Postgres, so Redis keeps an ended job only for RQ's own tools.
FINISHED_SECONDS, FAILED_SECONDS = 300, 3600
IN_TRANSIT = timedelta(seconds=1)


def connect_redis(settings: Settings, **options: float) -> Redis:
    client: Redis = Redis.from_url(
        settings.redis_url.get_secret_value(),
        socket_connect_timeout=3,
        **options,
    )
    return client


def open_queue(name: str, redis: Redis) -> rq.Queue:
    return rq.Queue(name, connection=redis, serializer=JSONSerializer)


def own_queue(queue: str, host: str) -> str:
    """A host's own queue, for jobs on a repository that only some machines can see."""
    return f"{queue}.{host}"


def enqueue_waiting(db: Database, redis: Redis, *, again: bool) -> None:
    """Hands waiting jobs to Redis. With `again`, it also resends those that Redis has lost."""
    with db.read() as tx:
        unsent = Job.enqueued_at.is_(None)
        due = unsent | (Job.enqueued_at < tx.now - IN_TRANSIT) if again else unsent
        jobs = tx.scalars(select(Job).where(WAITING, due).order_by(Job.id)).all()
        hosts = present_hosts(tx) if jobs else []
        routes = [(job, name) for job in jobs for name in queues_for(tx, job, hosts)]
    if not routes:
        return
    queues = {name: open_queue(name, redis) for _, name in routes}
    held = {name: set(queue.get_job_ids()) if again else set() for name, queue in queues.items()}
    sent = []
    for job, name in routes:
        # A host's name may hold dots, which RQ forbids in an id.
        rq_id = f"{job.kind}-{job.id}" + (f"-{crc32(name.encode()):x}" if "." in name else "")
        if rq_id not in held[name]:
            queues[name].enqueue(
                ENTRY,
                job.id,
                job_id=rq_id,
                description=job.label,
                job_timeout=int(TIMEOUT.total_seconds()),
                result_ttl=FINISHED_SECONDS,
                failure_ttl=FAILED_SECONDS,
            )
            sent.append(job.id)
    if sent:
        with db.write_unlocked() as tx:
            tx.execute(update(Job).where(Job.id.in_(sent), WAITING).values(enqueued_at=tx.now))
            tx.notify(QUEUED)


def untaken_jobs(redis: Redis, host: str) -> dict[Queue, int]:
    """Counts the jobs that found no worker, as an idle worker takes a job as it arrives."""
    with redis.pipeline(transaction=False) as batch:
        for queue in Queue:
            for name in (queue.value, own_queue(queue, host)):
                batch.llen(open_queue(name, redis).key)
        lengths = iter(batch.execute())
    return {queue: next(lengths) + next(lengths) for queue in Queue}


def queues_for(tx: Tx, job: Job, hosts: Sequence[Host]) -> Sequence[str]:
    able = eligible_hosts(tx, job, hosts)
    if len(able) == len(hosts):
        return [job.queue.value]
    return [own_queue(job.queue, host.name) for host in able]
