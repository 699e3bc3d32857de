"""A job whose worker hung or died is taken up again, with no wait for its lease."""

import errno
import gc
import os
import threading
from contextlib import nullcontext
from datetime import timedelta
from types import SimpleNamespace

import pytest
from sqlalchemy import Engine, event

from hq_admin.up import child, part
from hq_admin.up.link import LinkMessage
from hq_core.base import limits
from hq_core.base.errors import Unavailable
from hq_core.base.storage.database import Database
from hq_core.model.jobs import Job, JobKind
from hq_core.records.jobs import leases
from tests.crew import PROCESSES
from workers.base.job_context import Runner
from workers.jobs.runners import RUNNERS
from workers.processes import job_runner, watchdog
from workers.processes.job_runner import JobRunner, host_name, jobs_left_by_last_start


@pytest.fixture
def job_id(scene):
    scene.say(), scene.dispatch()
    return scene.live_runs()[0].job_id


def hang(url, settings, job_id):
    limits.HUNG_JOB_TIME, job_runner.BEAT_SECONDS = timedelta(seconds=0.1), 0.02
    waits_for_ever = Runner(lambda _: threading.Event().wait())
    JobRunner(Database(url), settings, {JobKind.TACT: waits_for_ever}).perform(job_id)


def die_as_the_claim_commits(url, settings, job_id):
    event.listen(Engine, "checkin", lambda *_: os._exit(1))
    JobRunner(Database(url), settings, {}).perform(job_id)


def reason_after_a_successor(scene, job_id, from_before=()):
    JobRunner(scene.db, scene.settings, RUNNERS, from_before).clear_leftovers()
    with scene.db.read() as tx:
        return tx.get_one(Job, job_id).reason


@pytest.mark.parametrize("fate", [hang, die_as_the_claim_commits])
def test_the_next_worker_ends_the_job(scene, job_id, fate):
    worker = PROCESSES.Process(target=fate, args=(scene.db.url, scene.settings, job_id))
    worker.start(), worker.join(60)
    code, _ = worker.exitcode, worker.kill()
    assert (code, reason_after_a_successor(scene, job_id)) == (1, "its worker died")


def test_a_job_whose_folder_was_lost_ends_as_its_host_starts(scene, job_id):
    with scene.db.write() as tx:
        leases.claim(tx, job_id, host_name(scene.settings))
    left = jobs_left_by_last_start(scene.db, scene.settings)
    assert reason_after_a_successor(scene, job_id, left) == "HQ was restarted"


def test_a_call_ends_with_the_run_that_was_making_it(scene, job_id):
    with scene.db.write() as tx:
        inner = leases.add_job(tx, JobKind.INDEX, 0, "in place of a call").id
        for each in (job_id, inner):
            leases.claim(tx, each, host_name(scene.settings))
    (scene.settings.home / "scratch" / str(job_id)).mkdir(parents=True)
    assert reason_after_a_successor(scene, inner) == "its worker died"


def fail_on_a_full_disk(scene, job_id, monkeypatch, full_for, *, is_stopped=False):
    """Returns what the salvage found in the job's folder."""
    monkeypatch.setattr(job_runner, "end_descendants", lambda: None)  # Postgres is one of them.
    monkeypatch.setattr(job_runner, "BEAT_SECONDS", 0.01)
    refusals, saved = iter(range(full_for)), []

    def run(context):
        (context.scratch / "draft").write_text("unsaved")
        if is_stopped:
            context.leaving.set()
        raise Unavailable("It failed.")

    def salvage(context):
        if next(refusals, None) is not None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        saved.append((context.scratch / "draft").read_text())

    runner = JobRunner(scene.db, scene.settings, {JobKind.TACT: Runner(run, salvage)})
    with pytest.raises(Unavailable) if is_stopped else nullcontext():
        runner.perform(job_id)
    runner.clear_leftovers()
    assert not job_runner.jobs_with_folders(scene.settings)
    return saved


@pytest.mark.parametrize("is_stopped", [False, True])
def test_unsaved_files_outlast_a_full_disk(scene, job_id, monkeypatch, is_stopped):
    assert fail_on_a_full_disk(scene, job_id, monkeypatch, 3, is_stopped=is_stopped) == ["unsaved"]


def test_a_disk_that_stays_full_gets_the_folders_space_back(scene, job_id, monkeypatch):
    monkeypatch.setattr(limits, "SALVAGE_TIME", timedelta(0))
    assert fail_on_a_full_disk(scene, job_id, monkeypatch, 1) == []


def test_a_job_may_wait_for_as_long_as_a_check_unless_it_was_replaced(monkeypatch):
    clock = SimpleNamespace(minutes=0, used=1)
    times = SimpleNamespace(
        pthread_getcpuclockid=id,
        clock_gettime_ns=lambda _: clock.used,
        monotonic=lambda: clock.minutes * 60,
    )
    monkeypatch.setattr(watchdog, "time", times)
    dog = watchdog.Watchdog(JobKind.CHECK)

    def is_hung_at(minutes, has_lease=True):
        clock.minutes = minutes
        return dog.is_hung(has_lease=has_lease)

    assert [is_hung_at(0), is_hung_at(64), is_hung_at(64, has_lease=False)] == [False, False, True]
    clock.used += 1
    assert [is_hung_at(66), is_hung_at(130), is_hung_at(132)] == [False, False, True]


def test_a_part_that_has_loaded_its_code_waits_for_a_server_that_is_down(monkeypatch):
    answers, served = [Unavailable("Redis failed."), None], []

    def require_redis(_):
        if failure := answers.pop(0):
            raise failure

    main = SimpleNamespace(main=lambda *_: served.append(True))
    monkeypatch.setattr(part, "import_module", lambda _: main)
    monkeypatch.setattr(part, "load_settings", lambda: None)
    monkeypatch.setattr(part, "queue", nullcontext)
    monkeypatch.setattr(part, "require_redis", require_redis)
    monkeypatch.setattr(part, "loading_for_good", nullcontext)
    monkeypatch.setattr(part, "OBJECTS_BETWEEN_COLLECTIONS", gc.get_threshold()[0])
    part._serve("dashboard", {}, lambda: LinkMessage.SERVE, print, server_wait=60)
    assert served


def test_a_part_pauses_for_long_only_once_it_has_failed_for_long(monkeypatch):
    clock = SimpleNamespace(now=0)
    monkeypatch.setattr(child, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(child, "_run_in_child", lambda *_: os._exit(1))
    pool, pauses = child.Child("worker"), {}
    for clock.now in range(0, 200, 8):
        pool.exit_code(60)
        pauses[clock.now] = pool.reap()
        pool.start()
    pool.exit_code(60), pool.reap()
    assert [pauses[second] for second in (0, 8, 16, 192)] == [0, 0.8, 1.6, 10]
