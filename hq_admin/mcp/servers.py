"""What `hq mcp` does, and what it prints."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from hq_admin.connect import database
from hq_admin.mcp.connections import settled
from hq_admin.mcp.sign_in import sign_in
from hq_admin.output import echo, echo_rows
from hq_core.base.errors import Refused
from hq_core.base.plain_text import one_line
from hq_core.base.storage.database import Database
from hq_core.records.mcp.connection import Connection
from hq_core.records.mcp.servers import find_server
from hq_core.records.mcp.tools import tools_of
from workers.mcp.servers import add_server


def add_one(name: str, given: Connection, folder: Path, about: str, seconds: int | None) -> None:
    with database() as (settings, db):
        connection = settled(given, settings, folder)
        if seconds:
            connection = connection.model_copy(update={"seconds": seconds})
        add_server(
            db, settings, name, connection, about=about, sign_in=sign_in, seconds=seconds or 0
        )
        show_tools(db, name, as_json=False)
    echo(
        f"{name} is added. Give it to a role with `hq role set ROLE --mcp {name}`.\n"
        "A reading tool runs with no tap, on the server's word that it only reads. "
        f"To change that: `hq mcp set {name} action TOOL`, or `off`."
    )


def add_listed(
    servers: Mapping[str, Connection], only: Sequence[str], folder: Path, seconds: int | None
) -> None:
    """One server's failure does not stop the others. At a terminal each is confirmed first."""
    if missing := set(only) - set(servers):
        raise Refused(
            f"That has no server {min(missing)!r}. It has: {', '.join(servers) or 'none'}."
        )
    if not servers:
        raise Refused("That lists no MCP server that HQ can take.")
    failed = []
    for name in only or servers:
        echo(f"\n{name}: {servers[name].offered}")
        try:
            if not sys.stdin.isatty() or click.confirm("Add it?", default=True):
                add_one(name, servers[name], folder, "", seconds)
        except Refused as refusal:
            failed.append(f"{name} was not added. {refusal}")
    if failed:
        raise Refused("\n".join(failed))


def show_tools(db: Database, name: str, *, as_json: bool) -> None:
    rows: list[dict[str, Any]] = []
    with db.read() as tx:
        for tool in tools_of(tx, find_server(tx, name)):
            told = tool.definition
            about = told.fault or told.description
            row = {"tool": told.name, "use": tool.state, "arguments": told.arguments}
            rows.append(row | {"about": about if as_json else one_line(about, 70)})
    rows.sort(key=lambda row: row["use"], reverse=True)
    echo_rows(rows, ("tool", "use", "about"), as_json, "It has no tools.")
