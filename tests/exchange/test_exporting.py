import csv
from contextlib import closing

import pytest

from hq_admin.exchange.moving_out import export_goal
from hq_core.errors import Refused
from hq_core.exchange.files import read_list
from hq_core.exchange.importing import import_lists
from hq_core.goals.naming import find_goal
from hq_core.storage.blobs import store_blob
from hq_core.tasks.actors import OWNER
from hq_core.tasks.closing import cancel
from hq_core.team.runs import archive, end_run
from tests.exchange.conftest import Desk
from tests.exchange.samples import SHOP
from tests.scene import Scene


def export(scene, folder):
    with scene.db.read() as tx:
        export_goal(tx, find_goal(tx), folder)
    return folder


def test_an_export_imports_back_elsewhere_and_adds_nothing_at_home(
    desk, scene, databases, tmp_path
):
    desk.bring("shop.jsonl", SHOP)
    scene.specify(scene.say("Карты не проходят"), blocked_by=["T3"])
    with scene.on(scene.say("Never mind")) as (tx, task):
        cancel(tx, task, OWNER)
    folder, graph = export(scene, tmp_path / "out"), desk.graph()

    [again] = import_lists(scene.db, None, [read_list(folder)])
    assert (+again.counts, desk.graph()) == ({"known": 7}, graph)

    with closing(Scene(databases.fresh(), tmp_path)) as other:
        import_lists(other.db, None, [read_list(folder)])
        there = Desk(other.db, tmp_path)
        assert there.graph() == graph
        *_, specified, cancelled = there.tasks()
    assert specified.body.startswith("Карты не проходят\n\nOutcome:\nCards work")
    assert (specified.state, cancelled.state) == ("backlog", "cancelled")


def test_an_export_is_private_readable_and_safe_to_open(scene, tmp_path):
    name = scene.specify(surface=None)
    run = scene.start(name)
    with scene.as_run(run) as (tx, live):
        archive(tx, live.id, [("said", "Looking at pay.conf")])
    with scene.db.read() as tx:
        blob = store_blob(tx, b"The report.")
    scene.submit(run, files={"../../report.md": blob})
    with scene.db.write() as tx:
        end_run(tx, tx.merge(run), "failed", '=HYPERLINK("x");=1')

    folder = export(scene, tmp_path / "out")

    with (folder / "registry.csv").open(encoding="utf-8-sig") as sheet:
        [row] = [row for row in csv.DictReader(sheet) if row["name"] == "coder-1"]
    assert row["reason"] == '\'=HYPERLINK("x");=1'
    assert "Looking at pay.conf" in (folder / "archive/coder-1.txt").read_text()
    assert "Accept card payments" in (folder / "board.txt").read_text()
    assert (folder / "files/T1/delivered/_./_./report.md").read_text() == "The report."
    assert {path.stat().st_mode & 0o777 for path in folder.rglob("*") if path.is_file()} == {0o600}
    with pytest.raises(Refused, match="not empty"):
        export(scene, folder)
