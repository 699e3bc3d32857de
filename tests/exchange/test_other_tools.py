"""Lists in the shapes that other tools write."""

import json

import pytest

from hq_core.base.errors import Refused
from hq_core.exchange.files import read_list
from hq_core.exchange.report import Report
from tests.exchange.samples import reasons


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        (tmp_path / name).write_text(content)
        return read_list(tmp_path / name, **options)

    return read


def outline(found):
    """Each record's state, and its edges by the line numbers of their targets."""
    places = {record.ref: n for n, record in enumerate(found.records, 1)}
    return [
        (record.state, *(f"{tie.kind} {places.get(tie.target, tie.target)}" for tie in record.ties))
        for record in found.records
    ]


@pytest.mark.parametrize("ids", [range(101, 106), ["1.21143E+15"] * 5], ids=["whole", "rounded"])
def test_asana(read, ids):
    rows = [
        '2030-01-09,"Buy, then park the domain",,,Terms',
        ',Launch,,"Buy, then park the domain, Terms",',
        ",Terms,Launch,,Elsewhere",
        ",Launch,,,",
        "9/1/30,Check,Launch,,",
    ]
    header = "Completed At,Name,Parent task,Blocked By (Dependencies),Blocking (Dependencies)"
    lines = [f"Task ID,{header}", *(f"{n},{row}" for n, row in zip(ids, rows, strict=True))]
    found = read("a.csv", "\n".join(lines))

    assert outline(found) == [
        ("done",),
        ("backlog", "blocks 1", "blocks 3"),
        ("backlog", "blocks 1", "parent-child 2"),
        ("backlog",),
        ("done", "parent-child 4"),
    ]
    assert found.records[0].body == "Completed At: 2030-01-09"
    assert [note.detail for note in found.left_out] == ["blocks Elsewhere"]


def test_jira(read):
    found = read(
        "a.csv",
        "Summary,Issue id,Issue key,Status,Resolution,Resolved,Parent,Parent summary,"
        "Outward issue link (Blocks),Inward issue link (Blocks)\n"
        "Launch,10040,S-1,To Do,,,,,,\n"
        "Cards,10041,S-2,Live,Fixed,03/Nov/30 9:12 AM,10040,Launch,S-3,\n"
        "Coins,10042,S-3,Done,Won't Do,03/Nov/30 9:12 AM,10040,Launch,,S-2\n",
    )
    assert outline(found) == [
        ("backlog",),
        ("done", "parent-child 1"),
        ("cancelled", "blocks 2", "parent-child 1"),
    ]
    assert ([record.ref for record in found.records], found.notes) == (["S-1", "S-2", "S-3"], [])


def test_todoist(read):
    found = read(
        "a.csv",
        "TYPE,CONTENT,PRIORITY,INDENT\nmeta,view_style=list,,\nsection,Shop,,\ntask,Launch,1,1\n"
        "note,Ask the bank,,\n,,,\ntask,Cards,4,2\ntask,Visa,4,3\ntask,Terms,2,2\ntask,Rest,4,1\n",
    )
    parents = [each[1:] for each in outline(found)]
    assert parents == [(), ("parent-child 1",), ("parent-child 2",), ("parent-child 1",), ()]
    assert [record.priority for record in found.records] == [0, 2, 2, 1, 2]
    assert [said.text for said in found.records[0].comments] == ["Ask the bank"]
    assert found.records[0].body == "Section: Shop"
    assert reasons(found.left_out) == ["a Todoist meta", "a Todoist section"]


@pytest.mark.parametrize(
    "text",
    [
        "card,list\nAccept cards,Doing\nAsk for email, name, phone\nBuy the domain,Done\n",
        "Karte;Art;Stand;Rang\nAccept cards;Task;Done;Blocker\nBuy the domain;Bug;Open;Low\n",
    ],
)
def test_a_row_of_data_is_not_taken_for_the_header(read, text):
    with pytest.raises(Refused, match="--column title=NAME"):
        read("a.csv", text)


def test_the_owner_names_columns_and_the_report_says_how_each_was_read(read):
    text = "Card,List,Name,Status\nCards,Done,Ann,Open\n"
    found = read("a.csv", text, columns=["title=card", "status=LIST"])
    assert [(r.title, r.state, r.body) for r in found.records] == [
        ("Cards", "done", "Name: Ann\nStatus: Open")
    ]
    assert list(Report("a.csv", [], [], found.columns).lines(5))[1:] == [
        "  Read as title: Card",
        "  Read as status: List",
        "  Read as text: Name, Status",
    ]
    for column, said in {"status=Lane": "no column 'lane'", "owner=Name": "MEANING=NAME"}.items():
        with pytest.raises(Refused, match=said):
            read("a.csv", text, columns=[column])


@pytest.mark.parametrize(
    ("heading", "state"),
    [
        *(
            (heading, "done")
            for heading in (
                "## Completed\n### Payments\n#### New features",
                "Done\n====\n\nPayments\n---",
                "## ✅ Done",
                "## Payments ✅",
                "## [DONE] Payments",
                "## Phase 2 (completed 2030-01-02)",
                "## Phase 2 — DONE",
                "## Recently completed tasks",
                "## 3. Completed in v1.2",
                "**Completed:**",
                "## Выполненные задачи",
                "## Оплата (готово)",
                "## Что уже сделано",
            )
        ),
        *(
            (heading, "backlog")
            for heading in (
                "## Completed\n### Payments\n## Refunds",
                "## Completed\n### Still to do",
                "## Not done",
                "## Definition of done",
                "## Payments (50% done)",
                "## Payments (3/5 done)",
                "## ✅ Tasks",
                "## ✅ Acceptance criteria",
                "## 1",
                "## Не сделано",
            )
        ),
        ("## Won't do", "cancelled"),
    ],
)
def test_a_heading_says_the_state_of_its_plain_bullets(read, heading, state):
    found = read("TODO.md", f"# ✅ Shop\n\n{heading}\n\n- Cards\n- [ ] Coins\n")
    assert outline(found) == [(state,), ("backlog",)]


def test_a_beads_backup_brings_its_edges_labels_and_comments(tmp_path):
    (folder := tmp_path / ".beads/backup").mkdir(parents=True)
    for name, rows in {
        "issues": [{"id": "a", "title": "Launch"}, {"id": "b", "title": "Cards"}],
        "dependencies": [{"issue_id": "b", "depends_on_id": "a", "type": "parent-child"}],
        "labels": [{"issue_id": "b", "label": "money"}, {"issue_id": "gone", "label": "old"}],
        "comments": [{"id": 1, "issue_id": "a", "author": "ann", "text": "Soon."}],
        "events": [],
    }.items():
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))

    found = read_list(tmp_path)

    assert outline(found) == [("backlog",), ("backlog", "parent-child 1")]
    assert found.records[1].extras["labels"] == ["money"]
    assert [said.text for said in found.records[0].comments] == ["Soon."]
    assert [note.place for note in found.left_out] == ["labels.jsonl, line 2", "events.jsonl"]
    (folder / "comments.jsonl").write_text('{"issue_id": "a"')
    with pytest.raises(Refused, match=r"comments\.jsonl, line 1: it is not JSON"):
        read_list(folder)
