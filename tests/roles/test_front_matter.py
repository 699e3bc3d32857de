import pytest
from hypothesis import given
from hypothesis import strategies as st

from hq_core.base.errors import Refused
from hq_core.records.team.brief import Brief, as_file, parse_brief
from hq_core.records.team.brief_upgrades import merged_text
from hq_core.records.team.front_matter import parse_page, read_page
from tests.roles.shelf import write

CLEAN = "---\nlens: Translates.\ntools: [Read, Grep]\nread_only: true\nusd: 1.5\n---\nOne.\nTwo.\n"


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n"),
        "\ufeff" + CLEAN,
        CLEAN.replace(" ", "\xa0"),
        "\n" + CLEAN.replace("---\n", "--- \n").rstrip(),
        CLEAN.replace("[Read, Grep]", "Read, Grep"),
        CLEAN.replace(" [Read, Grep]", "\n\t- Read\n\t- Grep"),
        CLEAN.replace("read_only: true", "read-only: Yes\nmodel:\n# a remark"),
        CLEAN.replace("1.5", "$1.50  # a run"),
    ],
)
def test_a_brief_as_people_save_it_reads_as_a_clean_one(tmp_path, saved):
    meant = Brief(
        lens="Translates.", tools=("Read", "Grep"), read_only=True, usd=1.5, body="One.\nTwo."
    )
    assert parse_brief(read_page(write(tmp_path / "brief.md", saved))) == meant


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Use when: a card fails", "Use when: a card fails"),
        ("Fixes bug #12 and C#", "Fixes bug #12 and C#"),
        ("First line\n  and then: more", "First line and then: more"),
        ('"Deploy" means: ship it 🚀', '"Deploy" means: ship it 🚀'),
        ("[beta] Reads PDFs", "[beta] Reads PDFs"),
        ("*Always* use it", "*Always* use it"),
        ('"Quoted: fine" # a remark', "Quoted: fine"),
        (">-\n  Folded: one\n  two", "Folded: one two"),
        ("no", "no"),
    ],
)
def test_a_description_is_read_whole(written, meant):
    page = parse_page(f"---\ndescription: {written}\nname: x\n---\n", "f")
    assert page.front == {"description": meant, "name": "x"}
    assert page.lines["name"] == 3 + written.count("\n")


@pytest.mark.parametrize(
    ("front", "said"),
    [
        ("lens: x\ntools: [Read\nusd: 1", "line 3: the front matter is broken"),
        ('lens: "x\nusd: 1', "line 2: the front matter is broken"),
        ("lens: x\nusd: 1\nusd: 2", "line 4: .* given twice"),
        ("lens: x\nusd: 1\njust words", "line 4: the front matter is broken"),
        ("lens: x\n\x00", "line 3: the front matter is broken"),
        ("lens: x\nskils: a", "line 3: .* did you mean skills"),
        ("lens: x\n\ntools: Read, Agent", "line 4: No role can have 'Agent'"),
        ("lens: x\ntools: WebFetch", "line 3: No role can have 'WebFetch'"),
        ("lens: x\nusd: -1", "line 3: usd cannot be negative"),
        ("lens: x\nbatch: 0", "line 3: batch is wrong"),
        ("lens: x\nhosts: https://a.example/", "line 3: .* is not a host"),
        ("lens: x\ncontext_tokens: 40.000", "line 3: .* ambiguous"),
        ("lens: x\nbody: y", "line 3: .* no key 'body'"),
        ("lens: x\ntools: " + "[" * 3000, "nested too deeply"),
        ("lens: " + "x" * 40_000, "line 1: the front matter does not end"),
        ("usd: 1", "line 1: lens is wrong"),
    ],
    ids=lambda value: repr(value[:30]),
)
def test_a_fault_is_named_with_its_line(front, said):
    with pytest.raises(Refused, match=f"^brief.md, .*{said}"):
        parse_brief(parse_page(f"---\n{front}\n---\nText.", "brief.md"))


@given(st.text(alphabet="ab:-#'\"[]{}&*!|>?, \n\t\u2028я", max_size=40))
def test_any_front_matter_is_read_or_refused(front):
    try:
        page = parse_page(f"---\n{front}\n---\nText.", "f")
    except Refused as refusal:
        assert str(refusal).startswith("f, line ")
    else:
        assert page.body.endswith("Text.")


@given(st.text(alphabet="ab:-#'\"[]{}*|>, \nя", min_size=1, max_size=30).filter(str.strip))
def test_what_is_shown_reads_back_the_same(text):
    brief = Brief(lens=text, limits=text, hosts=("*.a.example",), body=text)
    assert parse_brief(parse_page(as_file(brief), "f")) == brief


def test_an_upgrade_merges_by_line_and_the_owner_wins():
    assert merged_text("a\nb\nc", "a\nB\nc\nown", "A\nb\nc") == "A\nB\nc\nown"
    assert merged_text("a\nb\nc", "a\nown\nc", "a\nnew\nc\nd") == "a\nown\nc\nd"
    assert merged_text("a", "a\nsame", "a\nsame") == "a\nsame"
