"""One server, ready to be reached: its connection with the secrets filled in."""

from pathlib import Path

from hq_core.base.errors import Refused
from hq_core.base.settings import Settings
from hq_core.base.storage.base import storable
from hq_core.base.storage.database import Database
from hq_core.base.storage.named_secrets import require_secret, setting_of
from hq_core.records.mcp.connection import REFERENCE, Connection, validate_connection
from workers.actions.secrets import known_secrets, own_credentials, redact


class ServerFault(Refused):
    """The server failed. `cause` is a clause, such as "it ended with exit 3"."""

    def __init__(self, server: str, cause: str) -> None:
        super().__init__(f"The MCP server {server} failed: {cause}.")
        self.cause = cause


class SignInNeeded(ServerFault):
    def __init__(self, server: str) -> None:
        super().__init__(server, f"it asked for a sign-in, which takes `hq mcp login {server}`")


class Link:
    """Refuses at once if a secret is missing."""

    def __init__(self, db: Database, settings: Settings, name: str, connection: Connection) -> None:
        self.db, self.settings, self.name = db, settings, name
        known = known_secrets(settings)
        values = {
            n: known.get(n) or require_secret(settings, setting_of(n))
            for n in connection.references
        }
        self.connection = connection.mapped(
            lambda text: REFERENCE.sub(lambda m: values[m[1]], text)
        )
        validate_connection(self.connection)
        self.hidden = {*known.values(), *own_credentials(settings), *connection.keys}

    def blanked(self, text: str) -> str:
        return redact(storable(text).encode(), self.hidden).decode(errors="replace")


def home_of(settings: Settings, name: str) -> Path:
    """It outlasts a run, so that `npx` and `uvx` download a server once."""
    return settings.home / "mcp" / name
