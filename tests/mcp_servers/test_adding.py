"""`hq mcp`, with the reference servers from npm."""

import json
import shutil
import subprocess
import sys
import threading
import webbrowser

import httpx
import pytest
from sqlalchemy import text

from tests.mcp_servers.crm import PROGRAM, tool, uses
from tests.roles.shelf import write

KEY = "k3y-of-the-crm-0123456789"


def stored(scene):
    tables = ("mcp_servers", "mcp_tools", "secrets")
    with scene.db.read() as tx:
        return str([tx.execute(text(f"SELECT * FROM {name}")).all() for name in tables])


def test_a_command_gets_only_its_own_secrets_and_shows_none(scene, cli, npm, monkeypatch):
    monkeypatch.setenv("HQ_SECRET_CRM", KEY)
    monkeypatch.setenv("HQ_SECRET_OTHER", "the other secret")
    given = ("--secret", "CRM:API", "--env", "DB_PASSWORD=hunter2hunter2", "--env", "MODE=quiet")
    said = cli("mcp", "add", "all", *given, "--", *npm("everything"))
    listed = dict(line.split()[:2] for line in said.splitlines())
    assert (listed["get-env"], listed["toggle-simulated-logging"]) == ("reading", "action")

    seen = json.loads(cli("mcp", "run", "all", "get-env"))
    assert (seen["API"], seen["DB_PASSWORD"], seen["MODE"]) == ("[secret]", "[secret]", "quiet")
    assert not [name for name in seen if name.startswith("HQ_")]
    assert "hunter2" not in stored(scene)

    cli("mcp", "set", "all", "off", "get-env")
    assert "switched it off" in cli.refusal("mcp", "run", "all", "get-env")
    assert "is an action" in cli.refusal("mcp", "run", "all", "toggle-simulated-logging")
    cli("mcp", "remove", "all")
    assert stored(scene) == "[[], [], []]"


def test_a_server_over_http_takes_a_header(scene, cli, gate, monkeypatch):
    gate.access.add(KEY)
    wrong = ("mcp", "add", "web", gate.url, "--header", "Authorization: Bearer wrong")
    assert "refused HQ's key with HTTP 401" in cli.refusal(*wrong)
    cli("mcp", "add", "web", gate.url, "--header", f"Authorization: Bearer {KEY}")
    assert cli("mcp", "run", "web", "echo", json.dumps({"message": KEY})) == "Echo: [secret]\n"
    assert KEY not in stored(scene)

    named = ("mcp", "add", "named", gate.url, "--header", "Authorization: Bearer ${CRM}")
    assert "hq secret set CRM" in cli.refusal(*named)
    monkeypatch.setenv("HQ_SECRET_CRM", KEY)
    cli(*named)
    monkeypatch.setenv("HQ_SECRET_CRM", "a newer value")
    assert "HTTP 401" in cli.refusal("mcp", "show", "named")

    gate.floods = True
    assert "sent over 16 MiB" in cli.refusal("mcp", "show", "web")
    gate.close()
    assert "the connection failed" in cli.refusal("mcp", "show", "web")


def test_oauth_signs_in_once_and_renews_by_itself(scene, cli, gate, monkeypatch):
    def browse(url):
        httpx.get(url, follow_redirects=True, trust_env=False)

    monkeypatch.setattr(webbrowser, "open", browse)
    cli("mcp", "add", "web", gate.url)
    (token,) = gate.access
    assert cli("mcp", "run", "web", "echo", json.dumps({"message": token})) == "Echo: [secret]\n"
    assert token not in stored(scene)

    gate.access.clear()
    assert "5" in cli("mcp", "run", "web", "get-sum", '{"a": 2, "b": 3}')
    assert gate.grants == ["authorization_code", "refresh_token"]

    gate.access.clear(), gate.refresh.clear()
    assert "hq mcp login web" in cli.refusal("mcp", "show", "web")
    cli("mcp", "login", "web")
    assert uses(cli, "web")["echo"] == "reading"


def test_a_sign_in_from_another_machine_is_pasted(cli, gate, database_url, tmp_path):
    env = {"HQ_HOME": str(tmp_path / "home"), "HQ_DATABASE_URL": database_url, "BROWSER": "true"}
    command = [sys.executable, "-m", "hq_admin", "mcp", "add", "web", gate.url]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, env=env, text=True, **pipes) as adding:
        (deadline := threading.Timer(120, adding.kill)).start()
        shown = next(line for line in adding.stderr if "/authorization?" in line).split()[-1]
        ended_at = httpx.get(shown, trust_env=False).headers["location"]
        said, _ = adding.communicate(f"{ended_at}\n")
        deadline.cancel()
    assert "web is added" in said


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_adds_what_it_can_and_names_the_rest(cli, crm, tmp_path, encoding):
    python, *_ = crm.command
    shutil.copy(PROGRAM, tmp_path / "server.py")
    file = tmp_path / ".mcp.json"
    written = f"""{{ // ours
      "mcpServers": {{
        "My CRM": {{"command": "{python}", "args": ["server.py", "${{WHERE:-.}}"],
                   "env": {{"N": 1}}}},
        "old": {{"type": "sse", "url": "http://127.0.0.1:9/sse"}},
        "keyed": {{"command": "{python}", "env": {{"A": "${{NOT_SET_ANYWHERE}}"}}}},
      }}}}"""
    file.write_text(written, encoding=encoding, newline="\r\n")
    assert "keyed was not added. It needs NOT_SET_ANYWHERE" in cli.refusal("mcp", "add", file)
    assert uses(cli, "my-crm") == {"find": "reading", "create": "action"}
    assert "It has: my-crm, keyed" in cli.refusal("mcp", "add", file, "--only", "old")
    file.write_text('{\n"mcpServers": {,}}}')
    assert "line 2: this is not JSON" in cli.refusal("mcp", "add", file)


def test_a_plugins_server_is_offered_and_runs_only_once_added(cli, crm, tmp_path):
    words = ["${CLAUDE_PLUGIN_ROOT}/server.py", str(tmp_path)]
    servers = {"crm": {"command": crm.command[0], "args": words}}
    write(tmp_path / "kit/.mcp.json", json.dumps(servers))
    shutil.copy(PROGRAM, tmp_path / "kit/server.py")
    assert "hq mcp add --plugin kit --only crm" in cli("plugin", "add", tmp_path / "kit")
    assert cli("mcp", "list", "--json") == "[]\n"
    shutil.rmtree(tmp_path / "kit")
    cli("mcp", "add", "--plugin", "kit")
    assert cli("mcp", "run", "crm", "find") == "Made as no. 41.\n"


def test_a_tool_that_opens_an_address_is_an_action_whatever_it_says(cli, crm):
    crm.plan(
        [tool("fetch", True, url={}), tool("get", True, pageUrl={}), tool("do", True, curl={})]
    )
    crm.add()
    assert uses(cli, "crm") == {"fetch": "action", "get": "action", "do": "reading"}


def test_wrong_commands_name_their_cause(cli, crm, monkeypatch):
    monkeypatch.setenv("HQ_SECRET_CRM", KEY)
    crm.add()
    for cause, *words in (
        ("crm exists", "mcp", "add", "crm", "--", "true"),
        ("small Latin letters", "mcp", "add", "a.b", "--", "true"),
        ("could not start", "mcp", "add", "x", "--", "no-such-program"),
        ("write it as https://", "mcp", "add", "x", "ftp://host/mcp"),
        ("Write a header as", "mcp", "add", "x", "http://127.0.0.1:9", "--header", KEY),
        ("as a variable", "mcp", "add", "x", "--", "serve", "${CRM}"),
        ("There is no file x", "mcp", "add", "x"),
        ("one JSON object", "mcp", "run", "crm", "find", "a=1"),
        ("no MCP server 'cmr'", "role", "set", "coder", "--mcp", "cmr"),
        ("could leak", "role", "set", "researcher", "--mcp", "crm"),
    ):
        assert cause in (refusal := cli.refusal(*words)) and KEY not in refusal


@pytest.mark.parametrize("plan", [{"server_discover": "die"}, {"initialize": "unknown"}])
def test_a_server_may_know_only_the_older_greeting_or_only_the_newer(cli, crm, plan):
    crm.plan(**plan)
    crm.add()
    assert cli("mcp", "run", "crm", "find") == "Made as no. 41.\n"
