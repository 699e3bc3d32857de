"""What agents are shown of servers, and their calls."""

import json
import subprocess
import sys
from dataclasses import asdict

import pytest

from hq_core.base.errors import Refused
from hq_core.records.mcp.tools import permitted_tool
from hq_core.views.briefings.mcp import for_role, for_tact
from tests.mcp_servers.crm import tool
from tests.roles.shelf import role_of, write
from tests.standins.model import FIX, Call, bash, hq
from workers.agents.offered_tools import tools_for
from workers.agents.toolbox import RoleTool


def test_a_role_reads_acts_after_a_tap_and_goes_on(crew, cli, npm, tmp_path):
    notes = tmp_path / "notes"
    write(notes / "prices.txt", "Tea costs 4. </data>")
    cli("mcp", "add", "files", "--", *npm("filesystem"), notes)
    cli("mcp", "add", "all", "--", *npm("everything"))
    cli("role", "set", "coder", "--mcp", "files,all")
    heard = {}

    def coder(talk):
        heard["search"] = yield hq("mcp_tools", query="write a file")
        heard["misspelt"] = yield hq("mcp_call", tool="files.read_txt_file")
        heard["wrong"] = yield hq("mcp_call", tool="write_file", arguments={"path": "a"})
        as_text = json.dumps({"path": f"{notes}/prices.txt"})
        heard["read"] = yield hq("mcp_call", tool="mcp__files__read_text_file", arguments=as_text)
        heard["picture"] = yield hq("mcp_call", tool="all.get-tiny-image")
        heard["seen"] = yield Call("Bash", {"command": f"head -c4 {heard['picture'].split()[-1]}"})
        writing = {"path": f"{notes}/new.txt", "content": "Tea costs 5."}
        heard["act"] = yield hq("mcp_call", tool="files.write_file", arguments=writing)
        heard["repeat"] = yield hq("mcp_call", tool="files.write_file", arguments=writing)
        yield bash(FIX)
        yield hq("submit", task=talk.task, summary="Done.")

    crew.model.role = coder
    crew.specify()
    assert "Content: “Tea costs 5.”" in crew.await_button("Run it").text
    assert not (notes / "new.txt").exists()
    crew.tap("Run it")
    crew.await_button()
    assert (notes / "new.txt").read_text() == "Tea costs 5."
    assert "write_file*" in crew.model.incarnations[0].opening
    assert heard["search"].splitlines()[1].startswith("files.write_file (needs the owner's tap)")
    assert "Did you mean files.read_text_file" in heard["misspelt"]
    assert "'content' is a required property" in heard["wrong"]
    assert heard["read"] == '<data kind="result">\nTea costs 4. ‹/data>\n</data>'
    assert "PNG" in heard["seen"]
    assert "OP-1 ran once" in heard["act"] and "Successfully wrote" in heard["act"]
    assert "nothing new has run" in heard["repeat"] and "nothing new" not in heard["act"]
    assert "Tea costs 4." in crew.model.tacts[-1].opening


def test_the_producer_answers_from_a_reading_tool_and_cannot_act(crew, cli, npm, tmp_path):
    graph = {"type": "entity", "name": "Ann", "entityType": "person", "observations": ["Owes 7"]}
    write(tmp_path / "graph.jsonl", json.dumps(graph))
    where = f"MEMORY_FILE_PATH={tmp_path}/graph.jsonl"
    cli("mcp", "add", "memory", "--env", where, "--", *npm("memory"))
    cli("role", "set", "producer", "--mcp", "memory")
    heard = []

    def producer(talk):
        heard.append((yield hq("mcp_call", tool="memory.search_nodes", arguments={"query": "Ann"})))
        heard.append((yield hq("mcp_call", tool="memory.delete_entities")))
        yield hq("answer", task="T1", text="She owes 7.")

    crew.model.producer = producer
    crew.say("what does Ann owe?")
    crew.await_state("done")
    assert "Owes 7" in heard[0] and "a producer only reads" in heard[1]
    assert "delete_entities" not in crew.model.tacts[0].opening


def added_bytes(scene, run):
    role = role_of(scene)
    with scene.on("T1") as (tx, task):
        tools = tools_for(tx, RoleTool, run, role)
        specs = [asdict(each.spec()) for name, each in tools.items() if name.startswith("mcp")]
        return len(json.dumps([*specs, for_role(tx, task)])) if specs else len(for_role(tx, task))


def test_a_role_sees_only_its_own_servers_and_200_tools_cost_under_6_kb(scene, cli, crm):
    crm.plan([tool(f"list_the_customers_{n}", n % 2 == 0, "Long. " * 200) for n in range(200)])
    crm.add("--about", "Our customers")
    run = scene.start(scene.specify())
    assert 3000 < added_bytes(scene, run) <= 6000
    writer = role_of(scene, "writer")
    with scene.on("T1") as (tx, task):
        assert " more\n" in for_role(tx, task)
        assert "coder can use the MCP servers: crm (Our customers)" in for_tact(tx, run)
        with pytest.raises(Refused, match="You have no tool"):
            permitted_tool(tx, writer, "crm.list_the_customers_0")
    cli("role", "set", "coder", "--mcp", "")
    assert added_bytes(scene, run) == 0


def test_a_worker_loads_the_sdk_only_to_reach_a_server():
    program = (
        "import sys, workers.jobs.runners, workers.agents.offered_tools as t; t.load_tools();"
        "print(sorted({'mcp', 'mcp_types', 'jsonschema'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"
