"""Stopping HQ in the middle of its work, and starting a version with one more migration."""

import shutil

from sqlalchemy import text

from hq_core.base.storage.migrate import FOLDER, known_revisions, stored_revision
from tests.host.processes import await_command
from tests.standins.model import FIX, bash, hq

ADD_COLUMN = "ALTER TABLE tasks ADD COLUMN trial int NOT NULL DEFAULT 7"
MIGRATION = """
from alembic import op

revision, down_revision = "9001", {last!r}

def upgrade():
    op.execute({statements!r})
"""


def next_version(folder, statements):
    """A folder to put before the installed HQ on Python's path."""
    shutil.copytree(FOLDER, folder / "migrations")
    source = MIGRATION.format(last=known_revisions()[-1], statements=statements)
    (folder / "migrations/versions/9001_trial.py").write_text(source)
    return str(folder)


def test_work_and_a_button_outlast_a_failed_upgrade_and_a_good_one(world):
    def coder(talk):
        if len(world.model.incarnations) == 2:
            yield bash("echo unsaved > draft.txt; sleep 600")
        yield bash(FIX)
        yield hq("submit", task=talk.task, summary="Done.")

    world.model.role = coder
    world.open_shop()
    world.chat.say("cards fail")
    line = world.await_button()
    world.hq("say", "they fail on phones too")
    await_command(world.process, "sleep 600")
    world.stop()

    broken = next_version(world.folder / "broken", f"{ADD_COLUMN}; DROP TABLE no_such_table")
    failed = world.run("up", PYTHONPATH=broken)
    assert failed.returncode == 1 and "Traceback" not in failed.stderr
    assert "no_such_table" in failed.stderr.splitlines()[-1]
    with world.db.read() as tx:
        assert stored_revision(tx) == known_revisions()[-1]
    assert [task["state"] for task in world.listed("tasks")] == ["accepted", "open"]
    assert list(world.home.glob("backups/*before-migration*"))

    # A worker that is upgraded first must not change the schema under the others.
    world.env["PYTHONPATH"] = next_version(world.folder / "next", ADD_COLUMN)
    assert "schema 9001" in world.refusal("worker")

    world.up()
    world.await_state("accepted", "T2")
    world.chat.tap(line, "Merge")
    world.await_state("done", "T1")
    world.hq("merge", "T2")
    assert (world.shop / "draft.txt").read_text() == "unsaved\n"
    with world.db.read() as tx:
        assert set(tx.scalars(text("SELECT trial FROM tasks"))) == {7}
    assert "from a newer HQ" in world.refusal("tasks", PYTHONPATH="")
