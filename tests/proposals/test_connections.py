"""A lookup, an MCP server and skills by their address, from the chat, on real servers."""

import subprocess

import pytest
from pydantic import SecretStr

from bot.incoming.secret_values import take_value
from hq_core.records.chat.secret_requests import open_request
from tests.actions.conftest import spare_children  # noqa: F401
from tests.host.processes import free_port, until
from tests.mcp_servers.conftest import everything_url, gate, npm  # noqa: F401


@pytest.fixture(autouse=True)
def vault_key(scene):
    scene.settings = scene.settings.model_copy(update={"vault_key": SecretStr("k" * 32)})


def give_secret(desk, value):
    with desk.scene.db.write() as tx:
        asked = open_request(tx)
        take_value(tx, desk.scene.settings, asked.setting, asked.label, value, asked.question_id)
    return desk.work()


def test_a_lookup_asks_for_its_secret_and_is_tried_before_it_is_added(scene, desk, database_url):
    line = desk.propose("lookup", name="sales", secret="SALES_URL", about="Orders", roles="writer")
    assert "your secret SALES_URL" in line and "For: writer" in line
    assert "SALES_URL" in desk.agree()
    failure = give_secret(desk, f"postgresql://hq:swordfish-canary@127.0.0.1:{free_port()}/sales")
    assert "did not work" in failure and "/secret SALES_URL" in failure
    assert "Lookups: none" in desk.call("look", what="setup")

    with scene.db.write() as tx:
        take_value(tx, scene.settings, "HQ_SECRET_SALES_URL", "SALES_URL", database_url)
    assert desk.agree() == "sales is connected, and answers."
    assert desk.role("writer").lookups == ("sales",)
    setup = desk.call("look", what="setup")
    assert "sales(query)" in setup and "Secrets: SALES_URL" in setup
    assert "swordfish" not in str(desk.office.said())


def test_an_mcp_server_gets_its_key_and_goes_to_a_role(desk, gate):  # noqa: F811
    gate.access.add("swordfish-canary")
    headers = {"Authorization": "Bearer ${CRM_KEY}"}
    line = desk.propose("mcp", name="crm", url=gate.url, headers=headers, roles=["writer"])
    assert gate.url in line and "Authorization: Bearer ${CRM_KEY}" in line
    desk.agree()
    assert "crm is connected.\nWith no tap: echo" in give_secret(desk, "swordfish-canary")
    assert desk.role("writer").mcp == ("crm",)
    desk.propose("remove", what="mcp", name="crm")
    desk.agree()
    assert "MCP servers: none" in desk.call("look", what="setup")


def test_a_server_that_wants_a_sign_in_gives_the_command(desk, gate):  # noqa: F811
    desk.propose("mcp", name="crm", url=gate.url)
    assert desk.agree().endswith(f"\nhq mcp add crm {gate.url}")


def test_skills_are_fetched_after_the_tap(desk, tmp_path):
    def git(*words):
        who = ["-c", "user.name=A", "-c", "user.email=a@a.example"]
        return subprocess.run(["git", *who, *words], cwd=kit, capture_output=True).returncode

    kit, port = tmp_path / "kit", free_port()
    for name in ("letters", "slides"):
        (kit / name).mkdir(parents=True)
        (kit / name / "SKILL.md").write_text(f"---\ndescription: Makes {name}.\n---\nDo it.")
    assert not (git("init") or git("add", ".") or git("commit", "-m", "Skills"))
    url = f"git://127.0.0.1:{port}/kit"
    desk.propose("skill", url=url, only="letters", roles=["writer"])
    assert "did not work" in desk.agree()

    daemon = subprocess.check_output(["git", "--exec-path"], text=True).strip() + "/git-daemon"
    options = ["--export-all", "--listen=127.0.0.1", f"--port={port}", f"--base-path={tmp_path}"]
    with subprocess.Popen([daemon, "--reuseaddr", *options]) as server:
        try:
            until(lambda: not git("ls-remote", url))
            assert desk.agree() == "Installed: letters"
        finally:
            server.kill()
    assert desk.role("writer").skills == ("letters",)
