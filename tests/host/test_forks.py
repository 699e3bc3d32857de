"""Workers come with the jobs, and go when idle."""

import threading

from redis import Redis
from rq.serializers import JSONSerializer

from hq_admin.servers.valkey import Valkey
from hq_core.jobs.tables import Queue
from hq_core.settings import Settings
from hq_core.storage.database import Database
from tests.crew import PROCESSES
from tests.host.processes import those
from tests.standins.model import honest_coder
from workers.queues import ENTRY, open_queue
from workers.worker import Worker, serve


def incarnation_workers(world):
    forks = world.part("worker").children()
    return len(those(forks, lambda fork: ":incarnations-" in " ".join(fork.cmdline())))


def test_one_worker_stands_by_and_a_second_job_gets_its_own(world):
    both = threading.Barrier(3, timeout=120)

    def coder(talk):
        both.wait()
        yield from honest_coder(talk)

    world.model.role = coder
    world.open_shop()
    assert world.wait(lambda: incarnation_workers(world)) == 1
    world.chat.say("card payments fail")
    world.chat.say("so do refunds")
    both.wait()
    assert incarnation_workers(world) == 2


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
