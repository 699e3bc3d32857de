"""The servers that the owner has added."""

import re
from collections.abc import Sequence

from sqlalchemy import select

from hq_core.base.errors import Refused
from hq_core.base.plain_text import one_line
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Tx
from hq_core.base.storage.vault import forget_secret, read_secret, store_encrypted
from hq_core.model.mcp import McpServer
from hq_core.records.mcp.connection import Connection
from hq_core.records.team.roles import Role


def all_servers(tx: Tx) -> Sequence[McpServer]:
    return tx.scalars(select(McpServer).order_by(McpServer.name)).all()


def find_server(tx: Tx, name: str) -> McpServer:
    if server := tx.scalar(select(McpServer).filter_by(name=name)):
        return server
    raise Refused(f"There is no MCP server {one_line(name, 40)!r}: see `hq mcp list`.")


def servers_of(tx: Tx, role: Role) -> list[McpServer]:
    if not role.mcp or role.could_leak:
        return []
    return [server for server in all_servers(tx) if server.name in role.mcp]


def require_free_name(tx: Tx, name: str) -> None:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,39}", name):
        raise Refused("A server's name is up to 40 small Latin letters, digits and hyphens.")
    if tx.scalar(select(McpServer.id).filter_by(name=name)):
        raise Refused(f"{name} exists: to change it, `hq mcp remove {name}` first.")


def store_server(
    tx: Tx, settings: Settings, name: str, connection: Connection, about: str
) -> McpServer:
    require_free_name(tx, name)
    store_encrypted(tx, settings, _connection_name(name), connection.model_dump_json())
    tx.add(server := McpServer(name=name, shown=connection.shown, about=about))
    tx.flush()
    return server


def connection_of(tx: Tx, settings: Settings, server: McpServer) -> Connection:
    if (stored := read_secret(tx, settings, _connection_name(server.name))) is None:
        raise Refused(f"The MCP server {server.name} has been removed.")
    return Connection.model_validate_json(stored)


def forget_server(tx: Tx, server: McpServer) -> None:
    forget_secret(tx, _connection_name(server.name))
    forget_secret(tx, sign_in_name(server.name))
    tx.delete(server)


def sign_in_name(server: str) -> str:
    """Its name in the vault."""
    return f"sign-in to the MCP server {server}"


def _connection_name(server: str) -> str:
    return f"connection to the MCP server {server}"
