import csv
from contextlib import closing
from functools import partial

import pytest

from hq_admin.exchange.export_goal import export_goal
from hq_core.base.errors import Refused
from hq_core.base.storage.blobs import load_blob, store_blob
from hq_core.exchange.files import read_list
from hq_core.exchange.import_lists import import_lists
from hq_core.exchange.team_files import Team
from hq_core.model.actors import OWNER
from hq_core.records.actions.lookups import keep_result
from hq_core.records.delivery.surfaces import find_surface
from hq_core.records.goals.documents import Content, all_documents, keep_document
from hq_core.records.goals.find_goal import find_goal
from hq_core.records.team.roles import find_role
from hq_core.records.team.runs import end_run
from hq_core.rules.goals.memory import notes_of, remember
from hq_core.rules.tasks.close import cancel
from hq_core.rules.team.rules import add_owners_rule
from tests.exchange.conftest import Desk
from tests.exchange.samples import SHOP
from tests.roles.shelf import change_role
from tests.scene import Scene, transcribe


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
        transcribe(tx, live.id, [("said", "Looking at pay.conf")])
    scene.submit(run, files={"../../report.md": b"The report."})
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


def test_briefs_rules_and_memory_come_back_and_replace_nothing(scene, databases, tmp_path):
    with scene.db.write() as tx:
        change_role(tx, 1, "coder", {"usd": "9"})
        change_role(tx, 1, "writer", {"usd": "8"})
        add_owners_rule(tx, 1, "coder", "Prices are in cents.")
        remember(tx, 1, OWNER, "No releases on Fridays.")
    folder = export(scene, tmp_path / "out")

    with closing(Scene(databases.fresh(), tmp_path)) as other:
        with other.db.write() as tx:
            change_role(tx, 1, "writer", {"usd": "2"})
        found = read_list(folder)
        extras = {found.location: partial(Team.read(folder).bring, other.settings)}
        for _ in range(2):
            [report] = import_lists(other.db, None, [found], extras=extras)
        with other.db.read() as tx:
            coder, writer = (find_role(tx, 1, name) for name in ("coder", "writer"))
            assert [note.text for note in notes_of(tx, 1)] == ["No releases on Fridays."]

    assert (coder.usd, writer.usd) == (9, 2)
    assert [rule.text for rule in coder.rules] == ["Prices are in cents."]
    assert [note.place for note in report.left_out] == ["briefs/writer.md", "registry.csv"]


def test_shared_notes_documents_and_lookup_results_are_exported(scene, databases, tmp_path):
    with scene.on(scene.specify()) as (tx, task):
        remember(tx, 1, OWNER, "No discounts.", shared=True)
        remember(tx, 1, OWNER, "Tests need TZ=UTC.", surface=find_surface(tx, "shop"))
        for name in ("prices", "terms", "linked"):
            keep_document(tx, name, Content("a.CSV", name.encode()), f"Our {name}")
        keep_result(tx, task, OWNER, "sales", {"month": "May"}, 0, store_blob(tx, b"42"))
    folder = export(scene, tmp_path / "out")
    assert (folder / "files/T1/lookups/1-sales.txt").read_text() == "42"
    assert '"month": "May"' in (folder / "files/T1/lookups/1-sales.json").read_text()
    (folder / "documents/linked.csv").unlink()
    (folder / "documents/linked.csv").symlink_to(folder / "board.txt")

    with closing(Scene(databases.fresh(), tmp_path)) as other:
        with other.db.write() as tx:
            keep_document(tx, "terms", Content("a.csv", b"mine"))
        found = read_list(folder)
        extras = {found.location: partial(Team.read(folder).bring, other.settings)}
        first, again = (import_lists(other.db, None, [found], extras=extras)[0] for _ in "12")
        with other.db.read() as tx:
            notes = [[n.text for n in notes_of(tx, None, surface)] for surface in (None, 1)]
            kept = {d.file_name: (d.about, load_blob(tx, d.blob)) for d in all_documents(tx)}

    assert notes == [["No discounts."], ["Tests need TZ=UTC."]]
    assert kept == {"prices.csv": ("Our prices", b"prices"), "terms.csv": ("", b"mine")}
    assert ([note.place for note in first.notes], again.notes) == (["all", "shop", "prices"], [])
    assert {"documents/linked.csv", "documents/terms.csv", "files"} <= {
        note.place for note in first.left_out
    }
