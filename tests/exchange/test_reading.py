"""Lists as people really save them."""

import pytest

from hq_core.base.errors import Refused
from hq_core.exchange import files, records
from hq_core.exchange.files import read_list
from tests.exchange.samples import reasons

MEANT = [
    ("Take cards", "backlog", []),
    ("Choose a café", "done", ["Take cards"]),
    ("Обновить цены", "backlog", []),
]
LIST = "- [ ] Take cards\n  - [x] Choose a café\n- [ ] Обновить цены\n"
SHEET = "id,title,status,parent\n1,Take cards,open,\n2,Choose a café,done,1\n3,Обновить цены,,\n"


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_list(tmp_path / name, **options)

    return read


def outline(found):
    titles = {record.ref: record.title for record in found.records}
    return [(r.title, r.state, [titles.get(t.target) for t in r.ties]) for r in found.records]


@pytest.mark.parametrize(
    "text",
    [
        LIST,
        "\ufeff" + LIST.replace("\n", "\r\n\r\n"),
        LIST.replace("\n", "\r").rstrip(),
        LIST.replace("-", "*").replace("[x]", "[X]").replace("  ", "\t"),
        LIST.replace("- [ ]", "12. [ ]").replace("- [x]", "1)\t[x]"),
        LIST.replace("- ", "").replace("[ ]", "[]"),
        LIST.replace(" ", "\xa0"),
        LIST.replace("- [ ]", "☐").replace("- [x]", "☑"),
        "Shop\n====\nSome prose.\n\n```\n- [ ] an example\n```\n<!--\n- [ ] no\n-->\n---\n" + LIST,
        "- Take cards\n  - ~~Choose a café~~\n- Обновить цены\n",
        "TODO\n\nTake cards\n  x 2030-01-02 Choose a café\n(B) Обновить цены\n",
    ],
)
def test_a_checklist_gives_the_same_tasks_however_it_was_saved(read, text):
    assert outline(read("TODO.md", text)) == MEANT


@pytest.mark.parametrize(
    "text",
    [
        SHEET,
        "\ufeff" + SHEET.replace("\n", "\r\n\r\n"),
        "sep=;\n" + SHEET.replace(",", ";") + ";;;\n",
        SHEET.replace(",", "\t"),
        "Task,,,\nOur plans, for May\n\n" + SHEET,
        SHEET.replace("id,title,status,parent", '"ID", Task Name ,STATUS,Parent_ID'),
        SHEET.replace("done,1", "Closed.,1.0").replace("\n", ",,\n"),
        SHEET.replace("done,1", "TRUE,take cards") + SHEET.split("\n")[0],
    ],
)
def test_a_sheet_gives_the_same_tasks_however_it_was_saved(read, text):
    assert outline(read("tasks.csv", text)) == MEANT


def test_a_checklist_keeps_details_and_accounts_for_other_lines(read):
    found = read("a.md", "# Shop\nProse.\n- [ ] [Cards](u)\n  soon\n  - a note\n## Done\n- Bank\n")

    assert [(r.title, r.body, r.state) for r in found.records] == [
        ("[Cards](u)", "soon\n- a note", "backlog"),
        ("Bank", "", "done"),
    ]
    assert reasons(found.left_out) == [
        "a heading",
        "not a list item",
        "a heading, whose plain bullets are done",
    ]


def test_a_sheet_loses_no_cell_and_names_what_it_did_not_understand(read):
    found = read(
        "a.csv",
        "Summary,Key,Priority,Status,Blocked by,Comment,Comment,Due\n"
        'Launch,S-1,High,Parked,"S-2, Ask the bank; S-9",One,"Two\nlines",01/02/2031\n'
        "Terms,S-2,soonish\nAsk the bank,S-3\n,S-4,Low\n",
    )
    launch = found.records[0]

    assert (launch.priority, launch.body) == (1, "Due: 01/02/2031\nStatus: Parked")
    assert [tie.target for tie in launch.ties] == ["S-2", "S-3", "S-9"]
    assert [said.text for said in launch.comments] == ["One", "Two\nlines"]
    assert [note.detail for note in found.notes] == ["Parked", "soonish"]
    assert [note[:2] for note in found.left_out] == [("it has no title", "line 6")]


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.jsonl", '{"title": "A"}\n\n{"title": "B', "line 3: it is not JSON"),
        ("a.jsonl", '{"title": "A"}\n{"id": "b"}\n', "line 2: it has no title"),
        ("a.jsonl", '{"title": "A", "priority": 9}\n', "line 1: priority is wrong"),
        ("a.jsonl", '"A"\n', "line 1: it is not a JSON object"),
        ("a.json", '[\n{"title": "A"}]\n', "line 1: it is a JSON array"),
        ("a.csv", 'title\nA\n"B\nC\n', "line 3: a quote is out of place or never closed"),
        ("a.csv", "title,status\nCall Ann, then Bob,open\n", "line 2: it has 3 cells"),
        ("a.csv", "colour,size\nred,4\n", "name the column of tasks `title`"),
        ("a.md", "- [ ] A\n```\n- [ ] B\n", "line 2: the block that opens here"),
        ("a.md", "- A\n- Цены\n".encode("cp1251"), "line 2: column 3 is not UTF-8"),
        ("a.md", "- A\n".encode("utf-16-le"), "line 1: column 2 is not UTF-8"),
    ],
)
def test_a_broken_line_is_named_with_its_place(read, name, content, words):
    with pytest.raises(Refused, match=words):
        read(name, content)


def test_another_encoding_is_read_when_it_is_named(read):
    assert outline(read("a.md", LIST.encode("utf-16"), encoding="utf-16")) == MEANT


def test_a_list_past_a_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(records, "IMPORT_RECORDS", 2)
    with pytest.raises(Refused, match="over 2 tasks"):
        read("a.md", LIST)
    monkeypatch.setattr(files, "IMPORT_BYTES", 10)
    with pytest.raises(Refused, match="MiB: split it"):
        read("a.md", LIST)
