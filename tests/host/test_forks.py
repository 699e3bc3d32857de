"""Workers come with the jobs, and go when idle."""

import os
import signal
import threading
import time
from multiprocessing.connection import wait

import psutil
import pytest
from redis import Redis
from rq.serializers import JSONSerializer

from hq_admin.servers.valkey import Valkey
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Database
from hq_core.model.jobs import Queue
from tests.crew import PROCESSES
from tests.host.processes import alive, those, until
from tests.standins.model import honest_coder
from workers.processes import heartbeat, pool
from workers.processes.forks import WorkerGroup
from workers.processes.queues import ENTRY, open_queue
from workers.processes.worker import Worker, serve


@pytest.fixture
def forks(monkeypatch):
    """Of the queue that has one place, and no worker that stands by."""
    monkeypatch.setattr(heartbeat, "BEAT_SECONDS", 0.01)
    made = WorkerGroup(Queue.MEDIA, 1, lambda *_: time.sleep(600))
    yield made
    for worker in made.processes:
        worker.kill()
        worker.join()


def freeze(worker):
    os.kill(worker.pid, signal.SIGSTOP)
    threads = psutil.Process(worker.pid).threads
    until(lambda: all(psutil.Process(each.id).status() == "stopped" for each in threads()))


def workers_of(world, queue):
    forks = world.part("worker").children()
    return those(forks, lambda fork: f":{queue}-" in " ".join(fork.cmdline()))


def test_a_fork_that_computes_is_given_longer_and_a_beat_clears_the_missed_looks():
    def is_frozen_after_work():
        before = os.times().user
        while os.times().user == before:
            sum(range(10_000))
        return beats.is_frozen(os.getpid())

    beats = heartbeat.Heartbeat()
    assert not any(is_frozen_after_work() for _ in range(heartbeat.LOOKS_IF_BUSY - 1))
    assert is_frozen_after_work()
    beats.start()
    until(lambda: not beats.is_frozen(os.getpid()))


def test_a_frozen_worker_is_killed_and_its_place_is_free_at_once(forks):
    forks.grow(1)
    freeze(frozen := forks.processes[0])
    for _ in range(heartbeat.LOOKS_IF_STILL - 1):
        forks.kill_frozen()
    forks.grow(1)
    assert forks.processes == [frozen]
    forks.kill_frozen(), forks.kill_frozen(), forks.grow(1)
    assert wait([frozen.sentinel], 60) and forks.processes[1].is_alive()


def test_a_successor_that_could_not_be_forked_is_still_owed(forks, monkeypatch):
    def no_memory():
        raise OSError("Cannot allocate memory")

    forks.grow(1), forks.processes[0].kill(), forks.processes[0].join()
    with monkeypatch.context() as short:
        short.setattr(os, "fork", no_memory)
        forks.replace_dead()
    assert not forks.processes
    forks.grow(0)
    assert len(forks.processes) == 1


def test_a_frozen_worker_does_not_keep_the_pool_from_stopping(forks, monkeypatch):
    monkeypatch.setattr(pool, "LOOK_SECONDS", 0.01)
    forks.grow(1), freeze(forks.processes[0])
    pool._stop_workers([forks])
    assert forks.processes[0].exitcode == -signal.SIGKILL


def test_each_job_gets_a_worker_though_the_standby_and_the_dispatcher_freeze(world):
    both = threading.Barrier(3, timeout=120)

    def coder(talk):
        both.wait()
        yield from honest_coder(talk)

    world.model.role = coder
    world.open_shop()
    freeze(frozen := world.wait(lambda: workers_of(world, "tacts"))[0])
    freeze(dispatcher := world.part("dispatcher"))
    assert not workers_of(world, "incarnations")
    world.chat.say("card payments fail")
    world.chat.say("so do refunds")
    both.wait()
    assert len(workers_of(world, "incarnations")) == 2
    assert not alive([frozen, dispatcher])


def test_the_worker_that_stands_by_ends_only_once_it_has_worked(tmp_path):
    with Valkey(tmp_path).used() as url, Redis.from_url(url) as redis:
        queue = open_queue("tacts", redis)
        worker = Worker([queue], connection=redis, serializer=JSONSerializer)
        worker.awaits_first_job = True
        threading.Timer(1.5, queue.enqueue, ["builtins.print"]).start()
        assert worker.dequeue_job_and_maintain_ttl(60, max_idle_time=1)
        assert worker.dequeue_job_and_maintain_ttl(60, max_idle_time=1) is None


def serve_tacts(settings):
    serve(Database(settings.database_url.get_secret_value()), settings, [], Queue.TACTS, True)


def test_a_worker_whose_job_lost_postgres_dies_so_that_a_successor_saves_its_work(tmp_path):
    with Valkey(tmp_path).used() as url, Redis.from_url(url) as redis:
        nowhere = f"postgresql://hq@/hq?host={tmp_path}"
        settings = Settings(home=tmp_path, database_url=nowhere, redis_url=url)
        open_queue("tacts", redis).enqueue(ENTRY, 1)
        worker = PROCESSES.Process(target=serve_tacts, args=(settings,), daemon=True)
        worker.start()
        worker.join(60)
        assert worker.exitcode == 1
