import json
from contextlib import nullcontext

import pytest
from click.testing import CliRunner

from hq_admin import connect
from hq_admin.commands import goal_watch, hq, notes, routine  # noqa: F401
from hq_core.base.errors import Refused


@pytest.fixture
def run(scene, office, monkeypatch):
    monkeypatch.setattr(connect, "database", lambda: nullcontext((scene.settings, scene.db)))

    def run(*arguments):
        done = CliRunner().invoke(hq, arguments, catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return json.loads(done.output) if "--json" in arguments else done.output

    return run


def test_a_goal_is_made_set_renamed_and_archived(scene, run):
    run("goal", "add", "Blog", "Tell", "people")
    assert "$3.00 a day" in run("goal", "set", "blog", "--daily-usd", "3", "--quiet-build", "5")
    run("goal", "rename", "blog", "news")
    run("goal", "use", "news")
    run("move", scene.say(), "news")
    run("goal", "pause", "news")
    run("goal", "archive", "main")
    assert [tuple(row.values()) for row in run("goal", "list", "--json")] == [
        ("news", "paused", True, 2, 3, "Tell people"),
        ("main", "archived", False, 0, 30, ""),
    ]
    with pytest.raises(Refused, match="is archived"):
        run("move", "T1", "main")
    with pytest.raises(Refused, match="cannot be negative"):
        run("goal", "set", "news", "--purpose", "Lost", "--task-usd", "-1")
    assert run("goal", "show").startswith("news: Tell people")


def test_what_a_goal_watches_is_listed(scene, office, run):
    run("goal", "add", "blog")
    scene.say()
    with office.tact() as tact:
        tact("promise", text="The offer", due="2030-03-09", task="T1")
        tact("request", task="T1", goal="blog", aim="A slogan", signs="Short", deadline="1d")
    run("goal", "memory", "main", "Prices", "in", "euros")
    run("goal", "step", "main", "pays", "--surface", "shop", "--run", "make pay")
    run("goal", "step", "main", "leaves", "--role", "researcher")
    run("goal", "step", "main", "leaves", "--remove")
    run("goal", "source", "main", "shop", "docs/", "Policies")
    run("goal", "walk", "main")
    assert scene.claim("walk")
    assert run("goal", "show", "main").split("\n\n")[1:] == [
        "Memory\n  1 · Prices in euros",
        "Requests\n  main T1 · blog T2 · 2030-03-05 23:59 · A slogan",
        "Promises\n  2030-03-09 23:59 · The offer · T1",
        "Path\n  pays · make pay",
        "Sources\n  shop · docs · Policies\n",
    ]


def test_bad_input_names_its_cause(run):
    for arguments, cause in [
        (["step", "main", "pays"], "--run or --role"),
        (["step", "main", "pays", "--run", "true"], "--surface"),
        (["step", "main", "pays", "--surface", "shop", "--run", " "], "always pass"),
        (["source", "main", "shop", "../x", "Outside"], "not a path"),
        (["source", "main", "shop", "x" * 501, "Deep"], "over 500 characters"),
        (["source", "main", "shop", "docs", "x" * 101], "at most 100 characters"),
        (["set", "nope"], "choose from main"),
    ]:
        with pytest.raises(Refused, match=cause):
            run("goal", *arguments)


def test_routines_and_absence(run):
    assert "2030-03-11 09:00" in run("routine", "add", "0 9 * * mon", "the", "report")
    assert [row["text"] for row in run("routine", "list", "--json")] == ["the report"]
    run("routine", "stop", "R1")
    assert run("routine", "list") == "No routines.\n"
    assert run("away", "15", "March") == "You are away until 2030-03-15 09:00.\n"
    assert run("away", "off") == "You are not away.\n"


def test_shared_notes_and_documents(run, tmp_path):
    run("memory", "We", "sell", "tea")
    run("memory", "--surface", "shop", "Use TZ=UTC")
    shown = run("memory", "--edit", "1", "We sell coffee")
    assert "roles know:\n1. We sell coffee\n\nRoles on shop know:\n2. Use TZ=UTC" in shown
    (file := tmp_path / "Price list.CSV").write_text("tea,900\n")
    run("doc", "keep", "prices", str(file), "--about", "In roubles")
    assert run("doc", "list") == "prices.csv · In roubles\n"
    assert run("doc", "show", "prices") == "tea,900\n"
    file.write_bytes(b"x" * (5 * 2**20 + 1))
    with pytest.raises(Refused, match="over 5 MB"):
        run("doc", "keep", "prices", str(file))
    run("doc", "forget", "prices")
    assert "none" in run("doc", "list")
