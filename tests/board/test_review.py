"""What a review shows of a change, on the dashboard and as a file."""

import re
from dataclasses import replace
from html import unescape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hq_core.base.limits import REVIEW_FILE_LINES
from hq_core.base.plain_text import printable
from hq_core.base.storage.blobs import store_blob
from hq_core.model.actors import HQ
from hq_core.records.actions.lookups import keep_result
from hq_core.records.delivery.recipe import Recipe
from hq_core.records.tasks.opened_pages import FETCHED
from hq_core.records.tasks.records import record
from hq_core.views.review.as_file import review_as_file
from hq_core.views.review.change import files_in
from hq_core.views.review.lines import lines_html
from hq_core.views.review.output import output_html
from tests.board.changes import AFTER, BEFORE, change_of, offer, picture, send_back
from tests.board.conftest import ADMIN, app_of
from workers.agents.handouts import Handouts
from workers.agents.lookup_results import lookups_at_review


def as_file(scene):
    with scene.on("T1") as (tx, task):
        return review_as_file(tx, task)


def rows(html):
    found = re.findall(r'<div class="(\w+)"><i data-line="(\d+)"></i><code>(.*)</code>', html)
    return [(kind, int(n), unescape(re.sub("<.*?>", "", code))) for kind, n, code in found]


def test_a_diff_is_cut_into_the_files_that_git_lists(tmp_path):
    before = {"old name.txt": "a\nb\nc\n", "gone": "x\n", "link": "x2\n", "run": "x3\n"}
    after = {'цена "b/ a".md': "diff --git a/x b/x\n@@ -1 +1 @@\n", "a b/c": "-\n", "bin": "\0"}
    then = "mv 'old name.txt' новое; rm gone link; ln -s run link; chmod +x run; touch empty"
    change = change_of(tmp_path, before, after, then)
    files = files_in(change.diff, Recipe())
    assert [file.facts for file in files] == list(change.files) and len(files) == 8
    assert {f.facts.path: f.mode for f in files if f.mode} == {"link": "120000", "run": "100755"}


@pytest.mark.parametrize(
    ("hunk", "marked"),
    [
        ("-total = price * 2\n+total = cost * 2", ["price", "cost"]),
        ("-send(mail, now)\n+# A new line first.\n+send(mail, later)", ["now", "later"]),
        ("-цена за один пакет\n+цена за два пакет", ["один", "два"]),
        ("-gone\n-limit = 10\n+limit = 20\n+[]", ["10", "20"]),
        ("-nothing in common\n+x = [1, 2]", []),
        ("-same text\r\n+same text", ["␍"]),
        ("-a = 1\n\\ No newline at end of file\n+a = 2", ["1", "2"]),
    ],
)
def test_the_changed_words_are_marked(hunk, marked):
    assert re.findall("<mark>(.*?)</mark>", lines_html("notes", f"@@ -1 +1 @@\n{hunk}")) == marked


def test_lines_have_their_numbers_and_windows_line_ends_do_not_show():
    html = lines_html("a.py", "@@ -7,2 +9,2 @@ def f():\n-old\r\n+new\r\n same\r")
    assert rows(html) == [("removed", 7, "old"), ("added", 9, "new"), ("same", 10, "same")]


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from(["a.py", "a.html", "a.md", "a.json", "a.yml", "Makefile"]),
    st.lists(
        st.tuples(st.sampled_from("+- "), st.text("ab <>&\"'`#/\\\t\x0c\u202e\ufeffя")), min_size=1
    ),
)
def test_colours_and_marks_never_change_the_text(path, lines):
    html = lines_html(path, "\n".join(["@@ -1 +1 @@", *map("".join, lines)]))
    assert [text for _, _, text in rows(html)] == [printable(text) for _, text in lines]


def test_colour_codes_become_colours_and_other_codes_go():
    output = "\x1b[1;38;5;196mE <\x1b[0m ok\r\n1%\r99%\x1b[K\x1b]8;;http://x\x1b\\y\x1b]8;;\x1b\\"
    assert output_html(output) == '<span class="ansi-1 bold">E &lt;</span> ok\n99%y'
    assert output_html(f"\x1b]0;title\x07a\x1b[{'1' * 5000}mb") == "ab"


def test_the_checks_of_work_that_was_sent_back_are_marked_as_old(scene, tmp_path):
    client = app_of(scene).test_client()
    offer(scene, change_of(tmp_path, BEFORE, AFTER))
    assert "earlier round" not in client.get("/tasks/T1", auth=ADMIN).text
    send_back(scene, "T1")
    page = client.get("/tasks/T1", auth=ADMIN).text
    assert "earlier round" in page and 'badge old">exit 0' in page and ">Merge<" not in page


def test_what_is_left_out_is_said_and_every_file_is_still_listed(scene, tmp_path):
    files = {"a": "x\n" * (REVIEW_FILE_LINES + 1), "b": "whole\n", "c": "1\n2\n", "d": "lost\n"}
    change = change_of(tmp_path, {}, files)
    offer(scene, replace(change, diff=change.diff.partition("+2")[0]))
    page = as_file(scene)
    sections = page.content.decode().split('<details class="file"')[1:]
    assert ["not shown whole" in each for each in sections] == [True, False, True, True]
    assert "T1.diff" in sections[0] and not page.is_whole


def test_only_a_tasks_own_files_are_served_and_none_as_a_page(scene, tmp_path):
    attached = {"page.png": picture(), "report.html": b"<script>alert(1)</script>"}
    offer(scene, change_of(tmp_path, BEFORE, AFTER), attached=attached)
    other, client = scene.accepted(), app_of(scene).test_client()
    addresses = re.findall(r'"(/tasks/T1/attached/\w+)"', client.get("/tasks/T1", auth=ADMIN).text)
    shown, report = (client.get(address, auth=ADMIN) for address in addresses)
    assert (shown.mimetype, shown.data) == ("image/png", picture())
    assert report.mimetype == "application/octet-stream"
    assert report.headers["Content-Disposition"] == "attachment; filename=report.html"
    for path in (addresses[0].replace("T1", other), "/tasks/T1/commits/ffffffffffff/0"):
        assert client.get(path, auth=ADMIN).status_code == 404


def test_owner_and_producer_see_each_opened_page_and_each_tapped_call_once(scene, tmp_path):
    with scene.on(scene.in_review()) as (tx, task):
        for address in ("https://a.test/<b>", "https://b.test/", "https://a.test/<b>"):
            record(tx, task, HQ, FETCHED, address)
        keep_result(tx, task, HQ, "crm.save", {"who": "Anna"}, 0, store_blob(tx, b"saved"))
        shown = lookups_at_review(tx, task, Handouts(tmp_path))
    assert "\nhttps://a.test/<b>\nhttps://b.test/\n</data>" in shown
    assert "crm.save" in shown and "T1/lookups/1.txt" in shown
    assert "Anna" not in shown and "saved" not in shown
    page = as_file(scene).content.decode()
    assert page.count("https://a.test/&lt;b&gt;") == page.count("https://b.test/") == 1
