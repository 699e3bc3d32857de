"""How a command reaches Postgres: the one in the settings, or else the embedded one."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import psycopg
from psycopg.conninfo import conninfo_to_dict
from pydantic import SecretStr

from hq_admin.servers.postgres import Postgres
from hq_core.errors import Refused
from hq_core.settings import Settings, load_settings
from hq_core.storage.database import Database
from hq_core.storage.migrate import migrate


@contextmanager
def database(settings: Settings | None = None) -> Iterator[tuple[Settings, Database]]:
    """The settings, with `database_url` filled in, and a database whose schema is current."""
    settings = settings or load_settings()
    with ExitStack() as stack:
        if url := settings.database_url.get_secret_value():
            _require_well_formed(url)
        else:
            url = stack.enter_context(Postgres.of(settings.home).used())
        db = Database(url)
        stack.callback(db.engine.dispose)
        migrate(db)
        yield settings.model_copy(update={"database_url": SecretStr(url)}), db


def _require_well_formed(url: str) -> None:
    try:
        conninfo_to_dict(url)
    except psycopg.ProgrammingError:
        # The library's own message quotes the URL, password and all.
        raise Refused(
            "HQ_DATABASE_URL is not a Postgres URL: "
            "write it as postgresql://USER:PASSWORD@HOST/DATABASE."
        ) from None
