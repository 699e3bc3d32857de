import json

import pytest

from hq_core.model.goals import Goal
from hq_core.rules.skills.chat_calls import is_callable_skill
from tests.roles.shelf import role_of, write, write_skill
from workers.agents.skills import lay_out_skills

AGENT = "---\nname: {}\ndescription: Audits.\nskills: audit\nhosts: a.example\n---\n{}"


@pytest.fixture
def kit(tmp_path):
    top = tmp_path / "plugin"
    write(top / ".claude-plugin/plugin.json", '{"name": "kit", "lspServers": {}}')
    write(top / "hooks/hooks.json", "{}")
    write(top / "agents/auditor.md", AGENT.format("auditor", "You audit.\nBe brief."))
    write(top / "agents/coder.md", AGENT.format("coder", "You code."))
    write(top / "agents/broken.md", "---\ntools: [Read\n---\n")
    write(top / "commands/ship.md", "Ship $ARGUMENTS.")
    write_skill(top / "skills", "audit", body="Run ${CLAUDE_PLUGIN_ROOT}/skills/audit/go.sh")
    return top


def role_names(cli, *options):
    return {role["name"] for role in json.loads(cli("role", "list", "--json", *options))}


def test_a_plugin_comes_in_for_one_goal_and_says_what_it_left(scene, cli, kit, tmp_path):
    with scene.db.write() as tx:
        tx.add(Goal(name="other"))
    said, usual = cli("plugin", "add", kit), role_names(cli)
    for lost in ("hooks", "lspServers", "agents/broken.md, line 2", "the key hosts"):
        assert lost in said
    assert "plugin is off" in cli.refusal("role", "set", "coder", "--skills", "kit:audit")

    cli("plugin", "on", "kit")
    assert role_names(cli) - usual == {"auditor", "kit-coder"}
    assert role_names(cli, "--goal", "other") == usual
    auditor = role_of(scene, "auditor")
    assert (auditor.hosts, auditor.skills) == ((), ("kit:audit",))
    with scene.db.read() as tx:
        assert is_callable_skill(tx, "ship")
        laid = lay_out_skills(tx, auditor, None, tmp_path / "files")
    assert (
        "Run /hq/files/plugins/kit/skills/audit/go.sh" in (laid / "kit:audit/SKILL.md").read_text()
    )

    cli("role", "set", "coder", "--skills", "kit:audit")
    assert "skill list of coder" in cli.refusal("plugin", "off", "kit")
    cli("role", "set", "coder", "--skills", "")
    cli("plugin", "remove", "kit")
    assert role_names(cli) == usual
    assert cli("skill", "list", "--json") == "[]\n"


def test_an_update_keeps_the_owners_changes(scene, cli, kit):
    cli("plugin", "add", kit)
    cli("plugin", "on", "kit")
    cli("role", "set", "auditor", "--usd", "1")
    write(kit / "agents/auditor.md", AGENT.format("auditor", "You audit.\nBe thorough."))
    (kit / "agents/coder.md").unlink()
    cli("plugin", "add", kit)
    auditor = role_of(scene, "auditor")
    assert (auditor.usd, auditor.skills) == (1, ("kit:audit",))
    assert "Be thorough." in auditor.body
    assert "kit-coder" not in role_names(cli)
    cli("role", "remove", "auditor")
    cli("plugin", "add", kit)
    assert "auditor" not in role_names(cli)


def test_a_manifest_that_is_broken_or_points_outside_is_refused(cli, kit):
    manifest = write(kit / ".claude-plugin/plugin.json", '{"name": "kit",\n"agents": }')
    assert "plugin.json, line 2" in cli.refusal("plugin", "add", kit)
    write(manifest, '{"name": "kit", "agents": "../"}')
    assert "leaves the plugin's folder" in cli.refusal("plugin", "add", kit)
