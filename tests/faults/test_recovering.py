"""What the storms found, each on the rules alone."""

import os
import shutil
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from types import SimpleNamespace

import pytest

from hq_core.base.errors import Unavailable
from hq_core.base.settings import Settings
from hq_core.model.actions import Kind
from hq_core.model.jobs import Job
from hq_core.records.chat import language
from hq_core.records.delivery.operation_retries import MOST_DEATHS
from hq_core.records.sources.watch import Watch
from tests.actions.desk import Desk
from tests.host.processes import until, working_in
from tests.sources.conftest import add
from workers.backups import automatic
from workers.base.git_command import ANY_EXIT, Git
from workers.jobs.runners import RUNNERS
from workers.processes.job_runner import JobRunner


def fill_the_disk(monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))


def test_a_merge_whose_worker_died_starts_again_at_once_until_it_is_the_cause(scene):
    scene.accepted(), scene.tap("Merge")
    for _ in range(MOST_DEATHS):
        assert scene.claim("merge")
        scene.wait(seconds=11, workers_live=False)
    assert scene.claim("merge") is None
    assert f"worker died {MOST_DEATHS} times" in scene.messages()[-1].text


def test_a_task_whose_worker_died_starts_again_at_once_until_the_owner_is_asked(scene):
    name = scene.specify()
    for _ in range(4):
        assert scene.start(name)
        scene.wait(seconds=11, workers_live=False)
    assert scene.start(name) is None and "Retry" in scene.buttons()


def test_a_poll_whose_worker_died_starts_again_at_once_until_the_owner_is_told(scene, tmp_path):
    Desk(scene, tmp_path).define("orders", kind=Kind.LOOKUP)
    add(scene.db, kind=Watch(lookup="orders", arguments={"to": "all"}))
    scene.wait(seconds=2)
    for _ in range(4):
        assert scene.claim("source")
        scene.wait(seconds=11, workers_live=False)
    assert scene.claim("source") is None and "worker died" in scene.messages()[-1].text


def test_an_action_whose_worker_died_before_it_began_starts_again_at_once(scene, tmp_path):
    desk = Desk(scene, tmp_path)
    desk.define(), desk.offer(to="all"), scene.tap("Run it")
    for _ in range(4):
        assert scene.claim("action")
        scene.wait(seconds=11, workers_live=False)
    assert scene.claim("action") is None and desk.stages() == ["failed"]


def test_a_job_waits_while_the_disk_is_full(scene, monkeypatch):
    scene.say(), scene.dispatch(), fill_the_disk(monkeypatch)
    monkeypatch.setattr(time, "sleep", lambda _: None)
    (tact,) = scene.live_runs()
    JobRunner(scene.db, scene.settings, RUNNERS).perform(tact.job_id)
    with scene.db.read() as tx:
        assert tx.get_one(Job, tact.job_id).host is None


def test_git_on_a_full_disk_is_an_outage_whatever_its_exit_would_mean(tmp_path):
    to_a_full_disk = ("sh", "-c", '"$@" > /dev/full', "sh")
    with pytest.raises(Unavailable, match="No space left"):
        Git(tmp_path, launcher=to_a_full_disk)("version", ok=ANY_EXIT)


def test_a_part_outlives_a_log_that_cannot_be_written():
    script = (
        "import os, structlog; from hq_core.base.logs import start_logging; start_logging('up');"
        "structlog.get_logger().warning('lost'); os._exit(7)"
    )
    full = os.open("/dev/full", os.O_WRONLY)
    assert subprocess.run([sys.executable, "-c", script], stderr=full).returncode == 7
    os.close(full)


def test_threads_that_first_need_a_phrase_together_all_get_it(monkeypatch):
    together = threading.Barrier(8)

    def first_phrase(_):
        together.wait()
        return language.phrase(None, "merging")

    monkeypatch.setattr(language, "language", lambda _: "en")
    language.phrase(None, "merging"), language._phrases.cache_clear()
    language._phrases("en", language._files()["merging"])
    with ThreadPoolExecutor(8) as threads:
        assert set(threads.map(first_phrase, range(8))) == {"Merging…"}


def test_a_backup_command_that_runs_out_of_time_is_ended_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(automatic, "BACKUP_COMMAND_TIME", timedelta(seconds=0.3))
    settings = Settings(home=tmp_path, backup_command='cd "$1" && sleep 40 | cat')
    with pytest.raises(Unavailable, match="ran out of time"):
        automatic.copy_off_host(settings, tmp_path)
    until(lambda: not working_in(tmp_path), 30)
