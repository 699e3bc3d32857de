"""Ready-made connections: a Postgres lookup, and an MCP server by its address."""

from abc import abstractmethod

from pydantic import Field

from hq_core.base.errors import Refused
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Tx
from hq_core.base.storage.named_secrets import FORGE_PREFIX, on_this_host, setting_of
from hq_core.model.actions import Kind
from hq_core.model.goals import Goal
from hq_core.records.actions.catalogue import add_command
from hq_core.records.actions.definition import POSTGRES, Definition
from hq_core.records.chat.language import VALUE_CHARACTERS, phrase
from hq_core.records.chat.proposals import dry_run, whole
from hq_core.records.mcp.connection import Connection, validate_connection
from hq_core.records.mcp.servers import find_server, require_free_name
from hq_core.records.mcp.tools import tools_of
from hq_core.rules.proposals.roles import ForRoles


class ConnectionProposal(ForRoles):
    button = "connection-yes"
    name: str
    about: str = Field("", max_length=VALUE_CHARACTERS)

    @abstractmethod
    def lines(self, tx: Tx) -> list[str]: ...

    def shown(self, tx: Tx, goal: Goal) -> str:
        lines = self.lines(tx)
        if self.about:
            lines.append(phrase(tx, "connection-about", about=self.about))
        for name in self.secrets():
            if setting_of(name).startswith(FORGE_PREFIX):
                raise Refused("A forge's token goes only to its forge: name another secret.")
            lines.append(phrase(tx, "connection-secret", name=name))
        return "\n".join(lines)

    def prepare(self, tx: Tx, settings: Settings, goal: Goal) -> None:
        here = on_this_host(settings)
        self.on_workers = tuple(name for name in self.secrets() if setting_of(name) in here)


class LookupProposal(ConnectionProposal):
    """Let roles run read-only SQL on a Postgres database. secret: a name for its connection URL,
    such as SALES_URL; HQ asks the owner for the value, so never do that yourself. about: what it
    holds. roles: who gets it, beside the analyst. A lookup that runs a command needs the
    terminal."""

    called = "lookup"
    secret: str

    def secrets(self) -> list[str]:
        return [self.secret]

    def lines(self, tx: Tx) -> list[str]:
        with dry_run(tx):  # for its name
            add_command(tx, Kind.LOOKUP, self.name, Definition(words=(POSTGRES,)))
        lines = [phrase(tx, "lookup-proposal", name=self.name)]
        return [*lines, self.roles_line(tx, "lookups", [self.name])] if self.roles else lines

    def add(self, tx: Tx, settings: Settings, definition: Definition) -> str:
        add_command(tx, Kind.LOOKUP, self.name, definition)
        self.give(tx, settings, "lookups", [self.name])
        return phrase(tx, "lookup-added", name=self.name)


class McpProposal(ConnectionProposal):
    """Add an MCP server by its url. headers: such as {"Authorization": "Bearer ${CRM_TOKEN}"}; HQ
    asks the owner for each ${SECRET}, so never do that yourself. about: what it is for. roles: who
    gets it. A server that is a command, or that signs in with OAuth, needs the terminal."""

    called = "mcp"
    url: str = Field(min_length=1, max_length=VALUE_CHARACTERS)
    headers: dict[str, str] = Field(default_factory=dict, max_length=10)

    def connection(self) -> Connection:
        return Connection(url=self.url.strip(), headers=self.headers)

    def secrets(self) -> list[str]:
        return self.connection().references

    def lines(self, tx: Tx) -> list[str]:
        require_free_name(tx, self.name)
        validate_connection(self.connection())
        return [
            phrase(tx, "mcp-proposal", name=self.name, url=self.url),
            *(f"{name}: {whole(value)}" for name, value in self.headers.items()),
            self.roles_line(tx, "mcp", [self.name]),
        ]

    def connected(self, tx: Tx, settings: Settings) -> str:
        self.give(tx, settings, "mcp", [self.name])
        tools = tools_of(tx, find_server(tx, self.name))
        by_use = {
            use: ", ".join(tool.row.name for tool in tools if tool.state == use) or "—"
            for use in ("reading", "action")
        }
        return phrase(tx, "mcp-added", name=self.name, **by_use)
