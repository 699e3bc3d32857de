"""A second machine: `hq worker` with nothing but two addresses and a model key."""

import subprocess
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import psutil
import pytest
from psycopg.conninfo import conninfo_to_dict
from sqlalchemy import select

from hq_admin.servers.valkey import Valkey
from hq_core.base.storage import preferences
from hq_core.model.jobs import Job
from hq_core.records.delivery.surfaces import find_surface
from hq_core.records.jobs.hosts import present_hosts, register_host
from tests.host.admin import HQ, Admin
from tests.host.processes import alive, await_command, await_file, free_port, until, working_in
from tests.host.relay import Relay
from tests.shop import CHECK, Shop
from tests.standins.model import FIX, KEY, bash, hq, specify
from workers.base.programs import program
from workers.processes.queues import queues_for
from workers.processes.worker import can_reach_surface


class FarHost(Admin):
    """Sees none of the world's files, and reaches its servers over TCP."""

    def __init__(self, world, folder):
        server = conninfo_to_dict(world.db.url)
        self.postgres = Relay(Path(server["host"], ".s.PGSQL.5432"))
        self.redis = Relay(Valkey.of(world.home).socket)
        super().__init__(
            folder,
            HQ_DATABASE_URL=f"postgresql://hq@{self.postgres.address}/{server['dbname']}",
            HQ_REDIS_URL=f"redis://{self.redis.address}",
            HQ_MODEL_KEY=KEY,
            HQ_MODEL_API=world.model.url,
        )
        blind = [program("sandbox", "bwrap"), "--dev-bind", "/", "/", "--tmpfs", world.folder]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [*blind, HQ, "worker"], env=self.env, cwd=folder, stdout=log, stderr=log
            )

    def drain(self):
        psutil.Process(self.process.pid).children()[0].terminate()
        return self.process.wait(60)

    def close(self):
        self.end_all()
        self.postgres.close()
        self.redis.close()
        print(self.log.read_text()[-6000:])


@contextmanager
def served(path):
    """A repository with a URL."""
    Shop(path).git("config", "receive.denyCurrentBranch", "updateInstead")
    port = free_port()
    options = ["--listen=127.0.0.1", f"--port={port}", "--export-all", "--enable=receive-pack"]
    options += ["--reuseaddr", f"--base-path={path.parent}"]
    with subprocess.Popen(["git", "daemon", *options]) as daemon:
        try:
            url = f"git://127.0.0.1:{port}/{path.name}"
            until(lambda: not subprocess.run(["git", "ls-remote", url]).returncode)
            yield url
        finally:
            daemon.terminate()


def test_a_far_worker_is_cut_off_comes_back_and_is_drained_and_no_work_is_lost(
    world, tmp_path_factory
):
    def producer(talk):
        for task, state in talk.items:
            if state == "review":
                yield hq("accept", task=task, reason="It does the job.")
            else:
                yield specify(task, surface="shop" if task == "T1" else "site")

    def coder(talk):
        if talk.task == "T1":
            yield bash("touch waiting; while [ -e waiting ]; do sleep 0.1; done")
        elif (attempt := next(attempts)) == "cut off":
            yield bash("echo one > commented")
            yield hq("comment", task="T2", text="The first half works.")
            yield bash("sleep 600")
        elif attempt == "drained":
            yield bash("echo two > unsaved; sleep 601")
        yield bash(FIX)
        yield hq("submit", task=talk.task, summary="Done.")

    def hosts():
        with world.db.read() as tx:
            return present_hosts(tx)

    attempts = iter(["cut off", "drained", "finishes"])
    world.model.producer, world.model.role = producer, coder
    world.env["HQ_WORKERS"] = "1"
    site = tmp_path_factory.mktemp("forge") / "site"
    with ExitStack() as stack:
        url = stack.enter_context(served(site))
        world.open_shop()
        far = stack.enter_context(closing(FarHost(world, tmp_path_factory.mktemp("far"))))
        world.hq("surface", "add", "site", url, "--check", CHECK)
        world.wait(lambda: sorted(host.unseen_surfaces for host in hosts()) == [[], ["shop"]])
        world.hq("say", "the shop declines cards")
        waiting = await_file(world.home, "waiting")
        world.hq("say", "so does the site")
        stale = await_command(far.process, "sleep 600")

        far.postgres.cut(), far.redis.cut()
        world.wait(lambda: world.task("T2").controller != "coder-2")
        far.postgres.mend(), far.redis.mend()
        await_command(far.process, "sleep 601")
        world.wait(lambda: not alive([stale]))

        assert far.drain() == 0
        assert len(hosts()) == 1
        world.wait(lambda: not working_in(far.folder))
        waiting.unlink()
        world.await_state("accepted", "T1")
        # Work that leaves the machine is scanned after its acceptance, and only then offered.
        world.wait(lambda: [s for s in world.chat.sent if "Merge" in s.buttons and "T2" in s.text])
        world.hq("merge", "T2")

    assert [(site / name).read_text() for name in ("commented", "unsaved")] == ["one\n", "two\n"]
    runs = [run["state"] for run in world.listed("runs") if run["task"] == "T2"]
    assert runs == ["failed", "interrupted", "submitted"]


def test_work_on_a_path_and_the_tacts_that_read_it_go_to_the_hosts_that_see_it(scene):
    run = scene.start(scene.specify())
    scene.say()
    tact, _ = scene.tact()
    with scene.db.write() as tx:
        jobs = [tx.get_one(Job, each.job_id) for each in (run, tact)]

        def routes():
            return [queues_for(tx, job, present_hosts(tx)) for job in jobs]

        assert routes() == [["incarnations"], ["tacts"]]
        register_host(tx, "far", 1, ["shop"])
        assert routes() == [["incarnations.here"], ["tacts.here"]]
        register_host(tx, "here", 1, ["shop"])
        assert routes() == [[], ["tacts"]]


@pytest.mark.parametrize(
    ("location", "taken"), [("/", True), ("/not/here", False), ("https://example.org/a.git", True)]
)
def test_a_worker_leaves_a_job_that_was_queued_before_it_said_what_it_sees(scene, location, taken):
    scene.specify()
    scene.dispatch()
    with scene.db.write() as tx:
        find_surface(tx, "shop").location = location
        job_id = tx.scalar(select(Job.id).filter_by(kind="incarnation"))
    assert can_reach_surface(scene.db, job_id) is taken


def test_a_worker_of_another_version_refuses_to_start(admin, db):
    with db.write() as tx:
        preferences.RELEASE.set(tx, "0.0.1")
    assert "the dispatcher is 0.0.1" in admin.refusal("worker", HQ_DATABASE_URL=db.url)
