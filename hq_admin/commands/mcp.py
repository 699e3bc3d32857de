"""`hq mcp`: the MCP servers whose tools roles may use."""

import sys
from pathlib import Path

import click

from hq_admin.commands import hq
from hq_admin.commands.shared import json_option, reading, writing
from hq_admin.output import echo, echo_rows
from hq_core.base.errors import Refused
from hq_core.base.limits import ACTION_SECONDS, MCP_SECONDS

Several = tuple[str, ...]


@hq.group()
def mcp() -> None:
    """MCP servers: a reading tool is a lookup, and any other runs after your tap."""


@mcp.command()
@click.argument("name", required=False)
@click.argument("target", nargs=-1, metavar="[URL | -- COMMAND...]")
@click.option(
    "--header",
    "headers",
    multiple=True,
    metavar="'NAME: VALUE'",
    help="For a URL. ${NAME} in it is that secret.",
)
@click.option(
    "--secret",
    "secrets",
    multiple=True,
    metavar="NAME[:VARIABLE]",
    help="A secret, which the command gets in its environment.",
)
@click.option("--env", multiple=True, metavar="NAME=VALUE", help="A variable for the command.")
@click.option("--about", default="", help="What it is for. Agents read this.")
@click.option(
    "--seconds",
    type=click.IntRange(1, ACTION_SECONDS),
    help=f"The time limit of a call. Default: {MCP_SECONDS}.",
)
@click.option("--plugin", metavar="NAME", help="Add the servers that this plugin brings.")
@click.option("--only", multiple=True, metavar="NAME", help="Of a file's or a plugin's servers.")
def add(
    name: str | None, target: Several, headers: Several, secrets: Several, env: Several,
    about: str, seconds: int | None, plugin: str | None, only: Several,
) -> None:  # fmt: skip
    """Add a server and list its tools. In NAME's place, a .mcp.json adds those in it."""
    from hq_admin.mcp.connections import typed_connection
    from hq_admin.mcp.servers import add_listed, add_one
    from hq_core.records.mcp.config_file import read_config
    from hq_core.rules.skills.plugins import find_plugin, servers_from

    if name and target and not (plugin or only):
        add_one(name, typed_connection(target, headers, env, secrets), Path.cwd(), about, seconds)
    elif target or headers or secrets or env or about or bool(name) == bool(plugin):
        raise Refused("Give NAME URL, or NAME -- COMMAND, or only a .mcp.json, or only --plugin.")
    elif plugin:
        with reading() as tx:
            servers = servers_from(find_plugin(tx, plugin))
        add_listed(servers, only, Path.cwd(), seconds)
    else:
        file = Path(str(name)).absolute()
        servers, left_out = read_config(file, str(name))
        for each in left_out:
            echo(f"Left out: {each}")
        # An editor keeps the file in a folder of its own, and paths in it start from the project.
        folder = file.parents[file.parent.name in (".vscode", ".cursor")]
        add_listed(servers, only, folder, seconds)


@mcp.command("list")
@json_option
def list_servers(as_json: bool) -> None:
    """List the servers, and how many of their tools are in each state."""
    from collections import Counter

    from hq_core.records.mcp.servers import all_servers
    from hq_core.records.mcp.tools import tools_of

    rows = []
    with reading() as tx:
        for server in all_servers(tx):
            counts = Counter(tool.state for tool in tools_of(tx, server))
            tools = counts if as_json else ", ".join(f"{n} {state}" for state, n in counts.items())
            rows.append({"name": server.name, "tools": tools, "server": server.shown})
    echo_rows(rows, ("name", "tools", "server"), as_json, "There is none: see `hq mcp add --help`.")


@mcp.command()
@click.argument("name")
@json_option
def show(name: str, as_json: bool) -> None:
    """Connect, and list the server's tools as they are now."""
    from hq_admin.connect import database
    from hq_admin.mcp.servers import show_tools
    from workers.mcp.servers import refresh_tools

    with database() as (settings, db):
        refresh_tools(db, settings, name)
        show_tools(db, name, as_json=as_json)


@mcp.command("set")
@click.argument("name")
@click.argument("use", type=click.Choice(["reading", "action", "off"]))
@click.argument("tools", nargs=-1, required=True)
def set_use(name: str, use: str, tools: Several) -> None:
    """Say whether tools run with no tap, after your tap, or not at all."""
    from hq_core.model.mcp import Use
    from hq_core.records.mcp.servers import find_server
    from hq_core.records.mcp.tools import find_tool
    from hq_core.rules.mcp.tool_changes import allow

    with writing() as tx:
        for tool in tools:
            allow(find_tool(tx, find_server(tx, name), tool), Use(use))
    echo(f"{', '.join(tools)}: {use}.")


@mcp.command("allow")
@click.argument("name")
def allow_tools(name: str) -> None:
    """Allow the tools that `hq mcp show` lists as new or changed."""
    from hq_core.records.mcp.servers import find_server
    from hq_core.rules.mcp.tool_changes import allow, waiting_tools, withdraw_question

    with writing() as tx:
        server = find_server(tx, name)
        for tool in (tools := waiting_tools(tx, server)):
            allow(tool)
        withdraw_question(tx, server)
        lines = [f"{tool.row.name}: {tool.state}." for tool in tools]
    echo("\n".join(lines) or "No tool is new or changed.")


@mcp.command()
@click.argument("name")
@click.argument("tool")
@click.argument("arguments", default="{}", metavar="[JSON]")
def run(name: str, tool: str, arguments: str) -> None:
    """Call a reading tool, and print what a role would get."""
    import asyncio
    import json

    from hq_admin.connect import database
    from workers.mcp.servers import call_reading_tool

    try:
        values = json.loads(arguments)
    except (ValueError, RecursionError):
        values = None
    if not isinstance(values, dict):
        raise Refused("""Give the arguments as one JSON object, such as '{"query": "sales"}'.""")
    with database() as (settings, db):
        answer = asyncio.run(call_reading_tool(db, settings, name, tool, values))
    echo("\n".join([answer.text, *(f"[{n}, {len(c):,} bytes]" for n, c in answer.files.items())]))
    sys.exit(int(answer.failed))


@mcp.command()
@click.argument("name")
def login(name: str) -> None:
    """Sign in again to a server that uses OAuth."""
    from hq_admin.connect import database
    from hq_admin.mcp.sign_in import sign_in
    from workers.mcp.servers import link_to

    with database() as (settings, db):
        _, link = link_to(db, settings, name)
        if not link.connection.signs_in:
            raise Refused(f"{name} was added with no sign-in: remove it, and add it again.")
        sign_in(link)
    echo("Signed in.")


@mcp.command()
@click.argument("name")
def remove(name: str) -> None:
    """Remove a server with its keys and its sign-in. What has not begun will not run."""
    from hq_core.records.mcp.servers import find_server
    from hq_core.rules.mcp.tool_changes import remove_server

    with writing() as tx:
        remove_server(tx, find_server(tx, name))
    echo(f"{name} is removed.")
