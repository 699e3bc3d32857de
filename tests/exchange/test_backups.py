"""Dumps and restores, with the real pg_dump, pg_restore and git."""

import os
from contextlib import closing

import pytest
from pydantic import SecretStr
from sqlalchemy import select, text, update

from hq_admin import connect, finish_restore
from hq_admin.exchange.restore import restore
from hq_admin.servers.postgres import Postgres
from hq_core.base.errors import Refused, Superseded
from hq_core.base.storage.database import CHANGED
from hq_core.base.storage.listener import Listener
from hq_core.model.actions import Command, Kind
from hq_core.model.actors import OWNER
from hq_core.model.budgets import Booking, Entry
from hq_core.model.delivery import Surface
from hq_core.model.goals import Goal
from hq_core.model.jobs import Job
from hq_core.model.tallies import DayTally
from hq_core.records.actions.catalogue import add_command
from hq_core.records.actions.definition import Definition
from hq_core.records.chat.language import phrase
from hq_core.records.delivery.work import Work
from hq_core.records.jobs.leases import WAITING
from hq_core.rules.delivery.merge_line import merge_operation
from hq_core.rules.delivery.merges import record_merge
from hq_core.rules.delivery.undos import request_undo
from hq_core.rules.steering.pauses import resume
from tests import scene as stage
from tests.actions.conftest import spare_children  # noqa: F401
from tests.actions.desk import Desk
from tests.git.shop import COMMIT, Shop
from tests.host.admin import Admin
from workers.backups.automatic import make_backup
from workers.backups.dumps import dump
from workers.git.repository import bundled
from workers.jobs.runners import RUNNERS
from workers.processes.job_runner import JobRunner


@pytest.fixture
def file(tmp_path):
    return tmp_path / "-my hq.dump"


def restored(scene, file):
    """Over the scene's own database, as after a mistake."""
    scene.db.engine.dispose()
    return restore(scene.settings, file, overwrite=True)


def unsent(scene):
    return [each for each in scene.messages() if each.sent_version < each.version]


def backups(scene):
    return sorted((scene.settings.home / "backups").iterdir())


def test_a_restore_is_paused_and_voids_leases_buttons_and_unsent_messages(scene, file):
    accepted, working = scene.accepted(), scene.specify()
    run = scene.start(working)
    with scene.db.write() as tx:
        spent = {"round": 0, "day": tx.now.date(), "start_up": False, "usd": 3, "at": tx.now}
        tx.add(Entry(run_id=run.id, goal_id=1, task_id=2, booking=Booking.SETTLED, **spent))
    old_button, old_messages = scene.buttons()["Merge"], {m.id for m in scene.messages()}
    scene.press(old_button)
    dump(scene.db.url, file)
    scene.say("said after the backup")

    saved = restored(scene, file)

    assert (file.stat().st_mode & 0o777, saved.stat().st_mode & 0o777) == (0o600, 0o600)
    with scene.db.read() as tx:
        assert tx.scalars(select(DayTally.usd)).all() == [3]
        assert scene.press(old_button) == phrase(tx, "button-void")
    with pytest.raises(Superseded), scene.as_run(run):
        pass
    assert not old_messages & {message.id for message in unsent(scene)}
    assert "is paused" in unsent(scene)[0].text
    assert (scene.claim("merge"), scene.live_runs()) == (None, [])
    assert (scene.task(accepted).state, scene.task(working).state) == ("accepted", "open")

    assert "Merge" in dict(unsent(scene)[-1].buttons)
    scene.tap("Merge")
    assert scene.claim("merge")
    with scene.db.write() as tx:
        resume(tx)
    assert scene.start(working).name == "coder-3"
    assert scene.say() == "T3"


def shop_with_accepted(scene, tmp_path, monkeypatch, *branches):
    shop = Shop(tmp_path)
    base = shop.head()
    with scene.db.write() as tx:
        tx.execute(update(Surface).values(location=str(shop.path)))
    for branch in branches:
        shop.sh(f"git checkout -qb {branch} main; echo x > {branch}; {COMMIT}")
        with shop.bench(Work.none_on(base)) as bench:
            bench.git("fetch", str(shop.path), branch)
            work = bundled(bench.git, base, shop.head())
        monkeypatch.setattr(stage, "some_work", lambda work=work: work)
        scene.accepted()
    shop.sh("git checkout -q main")
    return shop


def test_a_merge_made_after_the_backup_is_read_back_and_its_deploy_is_not_offered(
    scene, file, tmp_path, monkeypatch
):
    shop = shop_with_accepted(scene, tmp_path, monkeypatch, "first", "second")
    with scene.db.write() as tx:
        add_command(tx, Kind.ACTION, "deploy", Definition(words=("true",)))
        tx.flush()
        tx.execute(update(Command).values(after_landing=True, surface_id=1))
    dump(scene.db.url, file)
    shop.sh("git merge -q --no-ff -m Land first")

    restored(scene, file)

    assert (scene.task("T1").state, scene.task("T2").state) == ("done", "accepted")
    assert Desk(scene, tmp_path).stages() == ["unknown"]
    assert [m.task_id for m in unsent(scene) if "Merge" in dict(m.buttons)] == [2]


def test_an_undo_made_after_the_backup_is_read_back(scene, file, tmp_path, monkeypatch):
    shop = shop_with_accepted(scene, tmp_path, monkeypatch, "undone", "kept", "later")
    for name, branch in (("T1", "undone"), ("T2", "kept")):
        before = shop.head()
        shop.sh(f"git merge -q --no-ff -m Land {branch}")
        with scene.on(name) as (tx, task):
            record_merge(tx, merge_operation(tx, task, OWNER), (before, shop.head()))
    dump(scene.db.url, file)
    # A forge's squash may keep only the title. T2's commit undoes something else of that task.
    shop.sh("git merge -q --no-ff -m Land later")
    for name, path in (("T1", "undone"), ("T2", "notes.txt"), ("T3", "later")):
        shop.sh(f"git rm -q {path}; git commit -qm 'Undo: Accept cards ({name}) (#7)'")

    restored(scene, file)

    assert [scene.task(name).state for name in ("T1", "T2", "T3")] == ["open", "done", "open"]
    assert [m.task_id for m in unsent(scene) if "Do it again" in dict(m.buttons)] == [3, 1]
    with scene.on("T1") as (tx, task), pytest.raises(Refused, match="T1"):
        request_undo(tx, task)


def test_no_action_runs_again_after_a_restore(scene, file, tmp_path):
    desk = Desk(scene, tmp_path)
    desk.define()
    desk.define("mail")
    desk.offer(to="offered before")
    [button] = [data for label, data in scene.buttons().items() if label.startswith("Run")]
    dump(scene.db.url, file)
    scene.press(button)
    desk.work()
    desk.offer("mail", to="offered after")
    scene.press(scene.messages()[-1].buttons[0][1])
    desk.work()

    restored(scene, file)
    scene.press(button)

    assert not desk.offer(to="offered before")[1]
    assert not desk.offer("mail", to="offered after")[1]
    desk.work()
    assert desk.effects() == ["offered before", "offered after"]
    assert desk.stages() == ["unknown", "unknown"]


def test_a_refused_or_failed_restore_changes_nothing(scene, file, tmp_path):
    dump(scene.db.url, file)
    cut = tmp_path / "cut.dump"
    cut.write_bytes(file.read_bytes()[:-40])
    with scene.db.write() as tx:
        tx.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    dump(scene.db.url, newer := tmp_path / "newer.dump")
    (words := tmp_path / "words").write_text("DROP TABLE tasks;")
    scene.say("keep me")

    with pytest.raises(Refused, match="already holds data"):
        restore(scene.settings, file, overwrite=False)
    for bad, cause in ((words, "not a backup"), (cut, "Nothing was changed"), (newer, "newer HQ")):
        with pytest.raises(Refused, match=cause):
            restored(scene, bad)
    # Last, as Postgres lists a closed connection for a moment longer.
    with closing(Listener(scene.db, CHANGED)), pytest.raises(Refused, match="HQ is running"):
        restored(scene, file)

    assert scene.task("T1").title == "keep me"


def test_a_restore_that_was_cut_off_is_finished_by_the_next_command(scene, file, monkeypatch):
    dump(scene.db.url, file)
    with monkeypatch.context() as crash, pytest.raises(ZeroDivisionError):
        crash.setattr(finish_restore, "finish_restore", lambda *_: 1 / 0)
        restored(scene, file)

    with connect.database(scene.settings) as (_, db), db.read() as tx:
        assert tx.scalar(select(Goal.paused))


def test_a_backup_is_made_each_day_pruned_and_carried_off(scene, tmp_path, monkeypatch):
    monkeypatch.setenv("HQ_MODEL_KEY", "dummy")
    away = tmp_path / "away"
    command = f'test -z "$HQ_MODEL_KEY" && cp "$1" {away}'
    scene.settings = scene.settings.model_copy(
        update={"backups_kept": 2, "backup_command": SecretStr(command)}
    )
    by_hand = make_backup(scene.settings, "by-hand")
    (killed := by_hand.with_name(".unfinished-x")).mkdir()
    os.utime(killed, (0, 0))
    scene.dispatch()

    assert [run_backup(scene, hours) for hours in (0, 1, 23, 1, 24)] == [0, 1, 0, 1, 1]
    assert (backups(scene)[0], len(backups(scene))) == (by_hand, 3)
    assert away.read_bytes() == backups(scene)[-1].read_bytes()
    assert scene.messages() == []


def test_the_owner_hears_of_a_backup_that_fails_or_stays_on_the_host(scene):
    scene.settings = scene.settings.model_copy(
        update={"backup_command": SecretStr("echo no route >&2; exit 3")}
    )
    (in_the_way := scene.settings.home / "backups").touch()
    scene.dispatch()

    assert [run_backup(scene, 1), run_backup(scene, 1)] == [1, 1]
    in_the_way.unlink()
    assert [run_backup(scene, 1), run_backup(scene, 1)] == [1, 0]

    failed, stayed = scene.messages()
    assert "backup failed" in failed.text
    assert "exit code 3: no route" in stayed.text


def run_backup(scene, hours):
    scene.wait(hours=hours)
    with scene.db.read() as tx:
        jobs = tx.scalars(select(Job.id).where(WAITING, Job.kind == "backup")).all()
    for job in jobs:
        JobRunner(scene.db, scene.settings, RUNNERS).perform(job)
    return len(jobs)


def test_a_backup_comes_before_a_migration(scene, monkeypatch):
    seen = []
    monkeypatch.setattr(connect, "is_behind", lambda db: True)
    monkeypatch.setattr(connect, "migrate", lambda db: seen.extend(backups(scene)))

    with connect.database(scene.settings):
        assert [path.name.split("-2")[0] for path in seen] == ["before-migration"]


def test_the_commands_move_a_list_from_an_outside_postgres_into_an_embedded_one(
    database_url, tmp_path
):
    admin, outside = Admin(tmp_path), {"HQ_DATABASE_URL": database_url}
    (tmp_path / "TODO.md").write_text("- [ ] Take cards\n- [x] Sign terms\n")

    assert "2 new tasks" in admin.run("import", "TODO.md", **outside).stdout
    assert "is not a backup" in admin.refusal("backup", "TODO.md", **outside)
    assert "Backed up" in admin.run("backup", "hq.dump", **outside).stdout
    with Postgres.of(admin.home).used():
        assert "paused" in admin.run("restore", "hq.dump").stdout
        assert "imported" in admin.run("show", "T2").stdout
