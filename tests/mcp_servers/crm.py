"""The stand-in server, added as `crm`."""

import json
import sys
from pathlib import Path

PROGRAM = Path(__file__).parents[1] / "standins/mcp_server.py"


def tool(name, reads=False, description="It does one thing.", **properties):
    schema = {"type": "object", "properties": properties}
    told = {"name": name, "description": description, "inputSchema": schema}
    return told | {"annotations": {"readOnlyHint": reads}}


FIND, CREATE = tool("find", reads=True), tool("create", title={"type": "string"})


def uses(cli, server):
    return {row["tool"]: row["use"] for row in json.loads(cli("mcp", "show", server, "--json"))}


class Crm:
    def __init__(self, cli, folder):
        self.cli, self.folder = cli, folder
        self.command = [sys.executable, "-S", str(PROGRAM), str(folder)]
        (folder / "calls").touch()
        self.plan()

    def plan(self, tools=(FIND, CREATE), result=None, **faults):
        plan = {"tools": tools} | ({"result": result} if result else {})
        plan |= {method.replace("_", "/"): how for method, how in faults.items()}
        (self.folder / "plan.json").write_text(json.dumps(plan))

    def add(self, *options):
        said = self.cli("mcp", "add", "crm", *options, "--", *self.command)
        self.cli("role", "set", "coder", "--mcp", "crm")
        return said

    def calls(self):
        return [json.loads(line) for line in (self.folder / "calls").read_text().splitlines()]
