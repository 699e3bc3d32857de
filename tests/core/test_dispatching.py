import pytest
from sqlalchemy import text

from hq_core.base.errors import Refused, Unavailable
from hq_core.model.jobs import Job, JobKind
from hq_core.records.jobs import leases
from hq_core.records.jobs.recovery import isolated_recovery
from workers.jobs.runners import RUNNERS
from workers.processes import dispatcher
from workers.processes.job_runner import JobRunner, host_name, jobs_with_folders


def test_a_faulty_step_stops_only_itself_and_an_outage_ends_the_pass(scene, monkeypatch):
    taken = []

    def faulty(*_):
        raise ValueError

    def cut_off(*_):
        raise Unavailable("Postgres failed.")

    due = [faulty, lambda *_: taken.append("before"), cut_off, lambda *_: taken.append("after")]
    monkeypatch.setattr(dispatcher, "steps", lambda sweep: due)
    with pytest.raises(Unavailable):
        dispatcher.take_steps(scene.db, scene.settings, sweep=False)
    assert taken == ["before"]


def test_a_recovery_that_fails_undoes_no_other(scene):
    with scene.db.write() as tx:
        odd = leases.add_job(tx, JobKind.CHECK, 404, "an odd job")
        leases.claim(tx, odd.id, "here")
    dead = scene.start(name := scene.specify())
    scene.wait(seconds=11, workers_live=False)
    assert [run.id > dead.id for run in scene.live_runs()] == [True]
    assert scene.task(name).failures == 1
    with scene.db.read() as tx:
        assert tx.get_one(Job, odd.id).ended_at is None


def test_a_worker_outlives_the_leftovers_of_a_job_whose_recovery_fails(scene):
    with scene.db.write() as tx:
        odd = leases.add_job(tx, JobKind.CHECK, 404, "a check of nothing")
        leases.claim(tx, odd.id, host_name(scene.settings))
    performer = JobRunner(scene.db, scene.settings, RUNNERS)
    (scene.settings.home / "scratch" / str(odd.id)).mkdir()
    performer.clear_leftovers()
    assert jobs_with_folders(scene.settings) == []


def test_a_value_past_a_limit_of_postgres_is_no_outage(scene, monkeypatch):
    taken = []

    def too_large(tx, _):
        tx.execute(text("SELECT repeat('xx', 1000000000)"))

    with pytest.raises(Refused, match="too large"), scene.db.write() as tx:
        too_large(tx, None)
    due = [too_large, lambda *_: taken.append("after")]
    monkeypatch.setattr(dispatcher, "steps", lambda sweep: due)
    dispatcher.take_steps(scene.db, scene.settings, sweep=False)
    assert taken == ["after"]


def test_an_outage_in_a_recovery_is_not_passed_over(scene):
    with pytest.raises(Unavailable), scene.db.write() as tx, isolated_recovery(tx, "a job"):
        tx.execute(text("SELECT pg_terminate_backend(pg_backend_pid())"))
