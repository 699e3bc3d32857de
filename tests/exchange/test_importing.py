import graphlib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import text
from sqlalchemy.exc import IntegrityError

from hq_core.base.storage.locks import WRITE_LOCK
from hq_core.exchange.cycles import closing_cycles
from hq_core.exchange.files import read_list
from hq_core.exchange.import_lists import import_lists
from hq_core.model.actors import OWNER
from hq_core.model.tasks import Edge
from hq_core.records.tasks.graph import remove_blocker
from hq_core.records.tasks.records import find_task, history_of
from hq_core.rules.tasks.close import cancel
from tests.exchange.samples import SHOP, bead, reasons


def sources(scene, name):
    with scene.on(name) as (tx, task):
        return [event.detail for event in history_of(tx, task) if event.what != "linked"]


def test_an_export_comes_in_with_its_graph_and_hires_nobody(desk, scene):
    report = desk.bring("shop.jsonl", SHOP)
    scene.dispatch()

    assert [(t.title, t.state, t.priority, t.body) for t in desk.tasks()] == [
        ("cards", "backlog", 2, ""),
        ("pay", "backlog", 0, "Notes:\nBefore May."),
        ("bank", "backlog", 2, "Open an account."),
        ("terms", "done", 2, ""),
        ("refunds", "backlog", 2, ""),
    ]
    assert desk.graph() == {
        "parents": {"cards": "pay", "refunds": "pay"},
        "blockers": {("cards", "bank"), ("cards", "terms"), ("refunds", "cards")},
        "unmet": {"cards": 1, "refunds": 1},
        "links": {
            ("bank", "related", "terms"),
            ("refunds", "parent-child", "bank"),
            ("refunds", "waits-for", "cards"),
        },
        "comments": [("cards", "ann", "Soon.")] * 2,
    }
    assert [note.place for note in report.left_out] == [
        *("gone, line 6", "ping, line 7", "line 8", "refunds, line 5")
    ]
    assert sources(scene, "T2") == [
        f"{desk.folder}/shop.jsonl, pay, line 2; issue_type: epic; labels: money"
    ]
    assert (scene.live_runs(), scene.messages()) == ([], [])


def test_a_title_is_stored_unchanged_however_long(desk):
    title = "  Two\nlines,\t\\N and 'quotes' " + "long " * 3000
    desk.bring("a.jsonl", [bead("a", title=title), bead("b", title="nul\0", says=["\0"])])

    assert [task.title for task in desk.tasks()] == [title, "nul\ufffd"]


def test_an_imported_task_is_hired_once_specified_and_unblocked(desk, scene):
    desk.bring("shop.jsonl", SHOP)

    assert scene.start(scene.specify("T1")) is None
    assert scene.start(scene.specify("T3")).role == "coder"


def test_a_dry_run_reports_the_same_and_leaves_nothing(desk):
    rehearsed = desk.bring("shop.jsonl", SHOP, dry_run=True)
    assert desk.tasks() == []

    assert desk.bring("shop.jsonl", SHOP) == rehearsed
    assert desk.tasks()[0].name == "T1"


def test_a_second_import_adds_only_what_is_new(desk, scene):
    desk.bring("a.jsonl", [bead("a", "blocks b", "blocks c", says=["One"]), bead("b")])
    with scene.on("T1") as (tx, task):
        remove_blocker(tx, task, find_task(tx, "T2"))
    later = [
        bead("c", "parent-child b"),
        bead("a", "blocks b", "blocks c", "parent-child d", says=["One", "Two"]),
        bead("b", status="closed"),
        bead("d"),
    ]

    report = desk.bring("a.jsonl", later)
    graph = desk.graph()

    assert [task.title for task in desk.tasks()] == ["a", "b", "c", "d"]
    assert (graph["blockers"], graph["unmet"]) == ({("a", "c")}, {"a": 1})
    assert graph["parents"] == {"c": "b", "a": "d"}
    assert graph["comments"] == [("a", "ann", "One"), ("a", "ann", "Two")]
    assert reasons(report.notes) == ["closed in the list since; its task stays as it is"]
    assert +desk.bring("a.jsonl", later).counts == {"known": 4}
    assert +desk.bring("moved.jsonl", later).counts == {"joined": 4}
    assert desk.graph() == graph


def test_an_edited_checklist_adds_only_its_new_items(desk):
    desk.bring("a.md", "- [ ] Cards\n  - [ ] Test\n- [ ] Prices\n")
    desk.bring("a.md", "- [ ] Site\n  - [ ] Test\n  - [x] Prices\n- [ ] Cards\n  - [ ] Test\n")

    assert [(task.title, task.parent_id) for task in desk.tasks()] == [
        *[("Cards", None), ("Test", 1), ("Prices", 4), ("Site", None), ("Test", 4)]
    ]


def test_another_projects_record_with_the_same_id_is_not_taken_for_a_known_one(desk):
    desk.bring("a.jsonl", [bead("bd-1", title="Cards")])
    desk.bring("b.jsonl", [bead("bd-1", title="Prices")])
    desk.bring("a.jsonl", [bead("bd-1", title="Terms", created_at="2020-01-01T00:00:00Z")])

    assert [task.title for task in desk.tasks()] == ["Cards", "Prices", "Terms"]


def test_open_work_in_two_lists_is_one_task_that_names_both(desk, scene):
    first = "- [ ] Take cards\n- [ ] Fix the login page\n- [x] Deploy\n- [ ] A\n  - [ ] Test\n"
    second = (
        "title,parent,notes\ntake  CARDS.,,Visa too\nTake cards\nFix login pages\nDeploy\n"
        "B\nTest,B\n"
    )
    lists = [read_list(desk.save("a.md", first)), read_list(desk.save("b.csv", second))]

    _, report = import_lists(scene.db, None, lists)

    titles = [task.title for task in desk.tasks()]
    assert titles[5:] == ["Take cards", "Fix login pages", "Deploy", "B", "Test"]
    assert sources(scene, "T1") == [f"{desk.folder}/a.md, line 1", f"{desk.folder}/b.csv, line 2"]
    assert desk.graph()["comments"][0][2].endswith("Visa too")
    assert ("a near match, kept apart", "line 4", "Fix login pages ~ T2 Fix the login page") in (
        report.notes
    )
    assert +desk.bring("b.csv", second).counts == {"known": 6}


def test_two_records_of_one_list_are_never_folded(desk):
    desk.bring("a.md", "- Call Ann\n- Call Ann\n")
    desk.bring("a.md", "- Call Ann\n- Call Ann\n- Call Ann\n")

    assert len(desk.tasks()) == 3


def test_cycles_are_reported_and_the_tasks_still_come_in(desk, scene):
    knot = [
        bead("a", "blocks b"), bead("b", "blocks a"), bead("self", "parent-child self"),
        bead("child", "parent-child epic", "blocks epic"), bead("epic"),
    ]  # fmt: skip
    first = desk.bring("a.jsonl", knot)
    second = desk.bring("a.jsonl", [*knot, bead("late", "parent-child child", "blocks epic")])

    assert (
        reasons(first.notes + second.notes)
        == ["an edge that closes a cycle, kept as a plain link"] * 4
    )
    assert desk.graph()["parents"] == {"child": "epic", "late": "child"}
    assert desk.graph()["blockers"] == {("a", "b")}
    with pytest.raises(IntegrityError, match="no cycle"), scene.db.write() as tx:
        tx.add(Edge(task_id=2, blocker_id=1))


def test_an_import_never_blocks_work_under_way_nor_waits_for_a_cancelled_task(desk, scene):
    desk.bring("a.jsonl", [bead("a"), bead("b")])
    scene.specify("T1")
    with scene.on("T2") as (tx, task):
        cancel(tx, task, OWNER)

    report = desk.bring("a.jsonl", [bead("a", "blocks c"), bead("b"), bead("c", "blocks b")])

    assert (report.counts["links"], desk.graph()["blockers"]) == (2, set())


def test_others_write_during_an_import_and_a_failed_one_leaves_nothing(desk, scene):
    desk.bring("old.md", "- [ ] Old\n")

    def meanwhile(rows):
        if not rows:
            return
        with scene.db.write_unlocked() as tx:
            assert tx.scalar(text(f"SELECT pg_try_advisory_xact_lock({WRITE_LOCK})"))
            tx.execute(text("SET LOCAL lock_timeout = '2s'"))
            cancel(tx, find_task(tx, "T1"), OWNER)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        desk.bring("shop.jsonl", SHOP, advance=meanwhile)

    assert [(task.title, task.state) for task in desk.tasks()] == [("Old", "cancelled")]


PAIRS = st.sets(st.tuples(st.integers(0, 7), st.integers(0, 7)), max_size=20)


@given(PAIRS, PAIRS)
def test_only_wanted_edges_on_a_cycle_are_left_out_and_no_cycle_remains(some, wanted):
    firm = {(a, b) for a, b in some if a < b}
    dropped = closing_cycles(firm, wanted - firm)

    order = graphlib.TopologicalSorter()
    for pair in (firm | wanted) - dropped:
        order.add(*pair)
    order.prepare()
    assert dropped <= wanted - firm
    for waiter, target in dropped:
        reached = {target}
        for _ in range(8):
            reached |= {b for a, b in firm | wanted if a in reached}
        assert waiter in reached
