"""The pages and the terminal."""

import json

import pytest
from click.testing import CliRunner

from hq_admin.commands import board as commands
from hq_core.model.actors import OWNER
from hq_core.model.delivery import Surface
from hq_core.records.delivery.snapshots import snapshot_work
from hq_core.records.tasks.records import add_comment
from hq_core.rules.delivery.merge_line import merge_operation
from hq_core.rules.delivery.merges import record_merge
from tests.board import shop
from tests.board.conftest import ADMIN, app_of
from tests.git.shop import COMMIT, sh
from tests.scene import PRODUCER, transcribe
from workers.base.git_command import Git
from workers.git.repository import bundled


def get(scene, path, **options):
    return app_of(scene).test_client().get(path, auth=ADMIN, **options)


def hq(scene, command, *arguments):
    env = {"HQ_HOME": str(scene.settings.home), "HQ_DATABASE_URL": scene.db.url}
    words = [command.name, *arguments]
    return CliRunner().invoke(commands.hq, words, env=env, catch_exceptions=False).stdout


@pytest.mark.parametrize(
    ("path", "texts"),
    [
        ("/", ["<title>(2) main", "4 of 14 done", "From what total is delivery free?"]),
        ("/lanes/blocked", ["Write the launch letter"]),
        ("/graph?around=T8", ["Build the subscription page", "Shown: 6 of 10."]),
        ("/find?q=refunding", ["Allow partial refunds"]),
        ("/find?q=%3F", ["nothing to search for"]),
        ("/tasks/T5", ["one bag", "make test", "shop/refunds.py", "/coder-5"]),
        ("/tasks/T5/diff", [shop.DIFF]),
        ("/runs", ["coder-7", "Accept card payments"]),
        ("/runs/coder-6", ["command: pytest tests/test_refunds.py -q"]),
        ("/costs", ["Last 30 days: $5.97"]),
    ],
)
def test_each_page_shows_its_subject(morning, path, texts):
    page = get(morning, path).text
    assert [text for text in texts if text not in page] == []


def test_what_is_not_there_is_404_and_nothing_can_be_posted(morning):
    client, huge = app_of(morning).test_client(), "9" * 30
    for path in (
        *("/tasks/T99", f"/tasks/T{huge}", "/tasks/%00", "/runs/a%00-1", "/?goal=%00"),
        *(f"/runs?page={huge}", "/runs?page=0", f"/lines/{huge}", "/lanes/other"),
    ):
        assert client.get(path, auth=ADMIN).status_code == 404, path
    assert client.post("/", auth=ADMIN, headers={"Origin": "http://localhost"}).status_code == 405


def test_an_unchanged_page_is_not_sent_again(morning):
    known = {"If-None-Match": get(morning, "/").headers["ETag"]}
    assert get(morning, "/", headers=known).status_code == 304


def test_a_pull_requests_address_is_a_link(scene):
    with scene.on(scene.specify()) as (tx, task):
        add_comment(tx, task, PRODUCER, "comment", "See https://example.org/pull/7. javascript:x")
    page = get(scene, "/tasks/T1").text
    assert 'href="https://example.org/pull/7"' in page and 'href="javascript' not in page


def test_a_live_transcript_opens_at_its_end_and_a_long_line_is_a_link_away(scene):
    run = scene.start(scene.specify())
    with scene.db.write() as tx:
        transcribe(tx, run.id, [("said", "early")] * 100 + [("result", "x" * 50_000 + "end")])
    page = get(scene, f"/runs/{run.name}").text
    assert 'id="line-1"' not in page and len(page) < 50_000 and 'href="/lines/101"' in page
    assert get(scene, "/lines/101").text.endswith("end\n")
    assert 'id="line-1"' in get(scene, f"/runs/{run.name}?from=0").text


def test_a_merged_task_keeps_its_diff(scene):
    shown = hq(scene, commands.show, name := scene.accepted(), "--diff")
    with scene.on(name) as (tx, task):
        record_merge(tx, merge_operation(tx, task, OWNER), ("a" * 40, "b" * 40))
    assert hq(scene, commands.show, name, "--diff") == shown != ""


def test_a_working_tasks_diff_comes_from_its_snapshot(scene, tmp_path):
    (folder := tmp_path / "shop").mkdir()
    base = sh(folder, f"git init -qb main; echo no > pay.conf; {COMMIT}; git rev-parse HEAD")
    fix = f"git switch -qc work; echo yes > pay.conf; {COMMIT}"
    tip = sh(folder, f"{fix}; git rev-parse HEAD")
    run = scene.start(name := scene.specify())
    assert hq(scene, commands.show, name, "--diff") == ""
    with scene.on(name) as (tx, task):
        tx.get_one(Surface, task.surface_id).location = str(folder)
        snapshot_work(tx, task, run.name, bundled(Git(folder / ".git"), base, tip))
    history = scene.history(name)
    assert hq(scene, commands.show, name, "--diff").endswith("-no\n+yes\n")
    page = get(scene, f"/tasks/{name}").text
    assert "Diff so far" in page and "<code>yes</code>" in page
    assert scene.history(name) == history


def test_the_terminal_shows_the_same_board_and_task(morning):
    assert "Blocked · 4\nT6 " in hq(morning, commands.board)
    board = json.loads(hq(morning, commands.board, "--json", "--limit", "1", "--goal", "main"))
    assert (board["lanes"]["ready"]["count"], len(board["lanes"]["ready"]["cards"])) == (3, 1)
    shown = hq(morning, commands.show, "T5")
    for text in ("one bag", "Done when:", "make test (exit 0", "coder-5 submitted", "$0.33"):
        assert text in shown
    task = json.loads(hq(morning, commands.show, "t5", "--json", "--diff"))
    assert (task["state"], task["diff"], task["usd"]) == ("accepted", shop.DIFF, "0.330000")
    assert task["history"][0]["at"] == "2030-03-04T10:08:00+00:00"


def test_words_cannot_drive_the_terminal(scene):
    name = scene.say("clear \x1b[2J\x07 this")
    for shown in (hq(scene, commands.show, name), hq(scene, commands.board)):
        assert "clear \ufffd[2J\ufffd this" in shown
