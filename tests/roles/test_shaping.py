import json
from pathlib import Path

import pytest

from hq_core.base.errors import Refused
from hq_core.model.actors import HQ
from hq_core.records.chat.time_zone import set_time_zone
from hq_core.records.tasks.transitions import Move, move
from hq_core.records.team import versions
from hq_core.records.team.brief import shipped_briefs
from hq_core.rules.team.incarnations import role_of_run
from tests.roles.shelf import change_role, role_of, write
from workers.agents.offered_tools import tools_for
from workers.agents.toolbox import RoleTool

BRIEF = "---\nlens: Translates.\nlimits: No slang.\ntraces: A glossary.\n---\nYou translate.\n"
AGENT = """---
name: bug-hunter
description: Use it for faults: crashes and hangs. Examples: <example>user: help</example>
tools: Read, Grep, Bash(git log:*), Task, WebSearch, mcp__db__query
model: opus
color: red
---
You hunt bugs.
"""


def test_a_role_keeps_its_versions_and_a_run_records_its_own(scene, cli, tmp_path):
    file = write(tmp_path / "translator.md", BRIEF)
    cli("role", "add", file)
    assert role_of(scene, "translator").body == (
        "You translate.\n\nYour limits: No slang.\n\nThe traces that you leave: A glossary."
    )
    cli("role", "set", "translator", "--usd", "$2", "--context-tokens", "40,000")
    cli("role", "set", "translator", "--usd", "2.00")
    assert scene.start(scene.specify(role="translator")).role_version == 2

    write(file, cli("role", "show", "translator", "--version", 1))
    cli("role", "edit", "translator", file)
    with scene.db.write() as tx:
        set_time_zone(tx, "Asia/Tokyo")
    history = json.loads(cli("role", "history", "translator", "--json"))
    assert history[0]["at"].endswith("+09:00")
    assert [(each["version"], each["what"], each["runs"]) for each in history] == [
        (1, "added", 0),
        (2, "changed context_tokens, usd", 1),
        (3, "changed context_tokens, usd", 0),
    ]
    assert "already a role translator" in cli.refusal("role", "add", file)


def test_a_refused_brief_leaves_the_old_version(scene, cli, tmp_path):
    for line in ("model: claude-sonet", "model: x@nowhere", "skills: pdf", "lookups: sales"):
        file = write(tmp_path / "coder.md", f"---\nlens: Codes.\n{line}\n---\nText.")
        assert cli.refusal("role", "edit", "coder", file).startswith(f"{file}, line 3: ")
    assert role_of(scene).version == 0


def test_an_edit_in_the_editor_is_saved_or_else_kept(scene, cli, monkeypatch):
    monkeypatch.setenv("VISUAL", "sed -i 's/^batch: 1/batch: 3/'")
    cli("role", "edit", "coder")
    assert role_of(scene).batch == 3
    monkeypatch.setenv("VISUAL", "sed -i 's/^batch/bach/'")
    draft = Path(cli.refusal("role", "edit", "coder").split()[-1])
    assert "bach: 3" in draft.read_text()
    draft.unlink()


def test_a_claude_code_agent_becomes_a_role_with_no_more_than_it_had(scene, cli, tmp_path):
    said = cli("role", "add", write(tmp_path / "agents/hunter.md", AGENT).parent)
    role = role_of(scene, "bug-hunter")
    assert role.lens == "Use it for faults: crashes and hangs."
    assert (role.tools, role.read_only, role.open_web) == (("Read", "Grep"), True, False)
    assert (role.model, role.body) == ("claude-opus-5-5", "You hunt bugs.")
    for lost in ("Bash(git log:*)", "Task", "mcp__db__query", "color"):
        assert lost in said


def test_an_agent_file_decides_which_web_tools_its_role_is_offered(scene, cli, tmp_path):
    run = scene.start(scene.specify())

    def offered(name):
        role = role_of(scene, name)
        with scene.db.read() as tx:
            return {tool for tool in tools_for(tx, RoleTool, run, role) if tool.startswith("web_")}

    for name, line, tools in (
        ("any", "color: red", {"web_search", "web_fetch"}),
        ("starred", 'tools: ["*"]', {"web_search", "web_fetch"}),
        ("denied", "disallowedTools: WebFetch, WebSearch", set()),
        ("half", "disallowedTools: WebFetch(domain:a.test)", {"web_search"}),
        ("unlisted", "tools: Read, Grep", set()),
        ("listed", "tools: Read, WebFetch", {"web_fetch"}),
        ("narrowed", "tools: Read, WebFetch(domain:a.test)", set()),
    ):
        cli("role", "add", write(tmp_path / f"{name}.md", f"---\ndescription: X.\n{line}\n---\nY."))
        assert offered(name) == tools, line
    cli("role", "edit", "denied", write(tmp_path / "denied.md", cli("role", "show", "denied")))
    assert offered("denied") == set()
    cli("role", "set", "denied", "--web-tools", "web_search")
    assert offered("denied") == {"web_search"}


def test_no_setting_undoes_what_keeps_judges_and_surfaces_safe(scene, cli):
    scene.specify()
    for said, *change in [
        ("only reads", "producer", "--tools", "Read,Bash"),
        ("reaches no host", "producer", "--hosts", "a.example"),
        ("must be read_only", "reviewer", "--no-read-only"),
        ("has work on a surface", "coder", "--open-web"),
        ("could leak", "researcher", "--lookups", "sales"),
    ]:
        assert said in cli.refusal("role", "set", *change)
    assert "cannot be removed" in cli.refusal("role", "remove", "reviewer")


def test_a_removed_role_finishes_its_tasks_and_gets_no_more(scene, cli):
    name = scene.specify()
    cli("role", "remove", "coder")
    assert scene.start(name).role == "coder"
    assert "coder" not in cli("role", "list")
    with pytest.raises(Refused, match="has removed the role coder"):
        scene.specify()


def test_an_upgrade_keeps_the_owners_changes_and_the_old_text(scene, cli, tmp_path, monkeypatch):
    edited = cli("role", "show", "coder") + "Write in British English.\n"
    cli("role", "edit", "coder", write(tmp_path / "coder.md", edited))
    cli("role", "set", "coder", "--usd", "9")
    cli("role", "rules", "coder", "--add", "Never guess.")
    improved = {
        name: brief.model_copy(update={"body": f"New advice.\n{brief.body}", "usd": brief.usd + 2})
        for name, brief in shipped_briefs().items()
    }
    monkeypatch.setattr(versions, "shipped_briefs", lambda: improved)
    for _ in range(2):
        with scene.db.write() as tx:
            versions.upgrade_shipped_briefs(tx)

    coder, writer = role_of(scene), role_of(scene, "writer")
    assert (coder.version, coder.usd, writer.version, writer.usd) == (4, 9, 1, 7)
    for text in ("New advice.", "British English", "Never guess."):
        assert text in coder.body
    assert "New advice." not in cli("role", "show", "writer", "--version", 0)


def test_effort_and_a_fallback_are_set_shown_and_cleared(scene, cli):
    cli("role", "set", "coder", "--effort", "high", "--fallback-model", "claude-opus-5-5")
    assert "fallback_model: claude-opus-5-5\neffort: high\n" in cli("role", "show", "coder")
    assert "'xhigh'" in cli.refusal("role", "set", "coder", "--effort", "hard")
    assert "no model 'opus'" in cli.refusal("role", "set", "coder", "--fallback-model", "opus")
    cli("role", "set", "coder", "--effort", "")
    assert role_of(scene).effort is None


def test_a_brief_that_was_stored_without_newer_keys_is_the_same_brief(scene, cli):
    cli("role", "set", "coder", "--usd", "2")
    with scene.db.write() as tx:
        stored = versions.current_version(tx, 1, "coder")
        stored.brief = {key: value for key, value in stored.brief.items() if key != "effort"}
    cli("role", "set", "coder", "--usd", "2")
    assert role_of(scene).version == 1


def test_a_collection_brings_in_what_is_usable_and_names_the_rest(scene, cli, tmp_path):
    fronts = {
        "keys": "name: FP&A Analyst\ndescription: Plans.\nemoji: x\nallowed-tools: Read",
        "dots": "name: dotnet-4.8\ndescription: Builds.\nmodel: gpt-fast\nskills: absent",
        "safety": "name: 安全\ndescription: Guards.\nmodel: Sonnet",
        "examples": 'description: Tidies. Examples:\\n<example>\nContext: A page\nuser: "Tidy"\n'
        'assistant: "Yes."\n</example><example>\nuser: "More"\n</example>\ntools: Grep',
        "slip": "description: Reads.\ntool: Read",
        "coder": "description: Codes.",
        "broken": "description: Fails.\ntools: [Read",
    }
    for name, front in fronts.items():
        write(tmp_path / f"kit/{name}.md", f"---\n{front}\n---\nText.")
    write(tmp_path / "kit/CONTRIBUTING.md", "# How to help")

    said = cli("role", "add", tmp_path / "kit")

    assert role_of(scene, "fp-a-analyst").tools == ("Read",)
    assert (role_of(scene, "examples").lens, role_of(scene, "examples").tools) == (
        "Tidies.",
        ("Grep",),
    )
    assert (
        role_of(scene, "dotnet-4-8").model == role_of(scene, "safety").model == role_of(scene).model
    )
    for lost in ("the key emoji", "the model gpt-fast", "the skill absent"):
        assert lost in said
    refused = [line for line in said.splitlines() if line.startswith("Not added")]
    assert len(refused) == 4
    for cause in ("did you mean tools", "already a role coder", "is broken", "no front matter"):
        assert cause in str(refused)


def test_an_unknown_role_for_work_is_refused_with_those_that_can_work(scene):
    with pytest.raises(Refused, match=r"from analyst, coder, researcher, reviewer, writer\.$"):
        scene.specify(role="manager")


def test_reopened_work_on_a_surface_does_not_get_the_open_web_that_its_role_has_since(scene):
    name = scene.specify()
    scene.submit(scene.start(name), paths=())
    scene.accept(name)
    with scene.on(name) as (tx, task):
        change_role(tx, task.goal_id, "coder", {"open_web": True})
        move(tx, task, Move.REOPEN, HQ)
    runs = [scene.start(each) for each in (name, scene.specify(surface=None))]
    with scene.db.read() as tx:
        assert [role_of_run(tx, run).open_web for run in runs] == [False, True]
