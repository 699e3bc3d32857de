"""What HQ 0.1.0 stored while it worked, opened by this HQ."""

import json
from pathlib import Path

import psycopg
import pytest
from psycopg import sql

from hq_core.records.team.brief import shipped_briefs
from tests.standins.model import bash, hq, specify
from tests.standins.telegram import Sent
from tests.world import World
from workers.backups.dumps import load

RELEASE = Path(__file__).with_name("0.1.0")
STATES = "done accepted working backlog cancelled inbox review open done"


@pytest.fixture
def upgraded(databases, tmp_path):
    """The owner's database, repository and chat, as that release left them."""
    url = databases.fresh("template0")
    with World(tmp_path, url) as world:
        load(url, RELEASE / "hq.dump", "", "")
        with psycopg.connect(url) as db:
            db.execute("UPDATE surfaces SET location = %s", [str(world.shop)])
        world.git("fetch", "-q", str(RELEASE / "shop.bundle"), "main")
        world.git("reset", "-q", "--hard", "FETCH_HEAD")
        for each in json.loads((RELEASE / "chat.json").read_text()):
            world.chat.sent.append(Sent(**each, method="sendMessage", fields={}))
        while world.chat.message()["message_id"] <= world.chat.sent[-1].id:
            pass
        yield world, url


def row_counts(url):
    with psycopg.connect(url) as db:
        tables = db.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
        count = sql.SQL("SELECT count(*) FROM {}")
        return {
            name: db.execute(count.format(sql.Identifier(name))).fetchone()[0]
            for (name,) in tables.fetchall()
        }


def producer(talk):
    for task, state in talk.items:
        if state == "review":
            yield hq("accept", task=task, reason="It does the job.")
        elif task == "T6":
            yield specify(task, title="vague", role="translator", surface=None)
        else:
            yield hq("answer", task=task, text="Noted.")


def role(talk):
    yield bash(f"touch {talk.task}.txt")
    yield hq("submit", task=talk.task, summary="Done.")


def test_it_migrates_whole_and_its_buttons_and_its_work_go_on(upgraded):
    world, url = upgraded
    before = row_counts(url)
    assert [task["state"] for task in world.listed("tasks")][:9] == STATES.split()
    after = row_counts(url)
    assert {name for name, rows in before.items() if after[name] < rows} == set()

    world.model.producer, world.model.role = producer, role
    undo, merge = world.await_button("Undo"), world.await_button("Merge")
    world.up()
    world.chat.tap(merge, "Merge")
    for label in ("Yes to T6", "Yes to T7", "Run it"):
        world.tap(label)
    for task, state in {"T2": "done", "T6": "done", "T10": "done", "T8": "accepted"}.items():
        world.await_state(state, task)
    for task in ("T3", "T7"):
        world.await_state("accepted", task)
        world.hq("merge", task)
    world.chat.tap(undo, "Undo")
    world.tap("Yes, undo it")
    world.wait(lambda: "merged.txt" not in world.git("ls-files"))

    kept = {"T3.txt", "draft.txt", "judged.txt", "pay.conf", "unsaved.txt", "waiting.txt"}
    assert set(world.git("ls-files").split()) == kept
    asked = {talk.task: str(talk.requests[0]) for talk in world.model.incarnations}
    assert "Half is done." in asked["T3"] and "Never round money." in asked["T3"]
    assert "You translate." in asked["T6"] and "How the shop writes." in asked["T6"]
    brief = world.hq("role", "show", "producer")
    assert "Call me Chief." in brief
    assert [
        line for line in shipped_briefs()["producer"].body.splitlines() if line not in brief
    ] == []
    assert "leap day" in world.hq("routine", "list") and "sales" in world.hq("lookup", "list")


def test_its_backup_is_restored(upgraded):
    world, _ = upgraded
    world.hq("restore", "--overwrite", str(RELEASE / "hq.dump"))
    states = [task["state"] for task in world.listed("tasks")]
    assert states[:9] == STATES.replace("working", "open").split()
