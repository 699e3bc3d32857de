"""How a command reaches Postgres: the one in the settings, or else the embedded one."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import psycopg
from psycopg.conninfo import conninfo_to_dict
from pydantic import SecretStr
from sqlalchemy import text

from hq_admin.servers.postgres import Postgres
from hq_core.base.errors import Refused, Unavailable
from hq_core.base.settings import Settings, load_settings
from hq_core.base.storage.database import Database
from hq_core.base.storage.migrate import is_behind, migrate, stored_revision
from hq_core.base.storage.poolers import refuse_transaction_pooler
from hq_core.base.storage.preferences import RESTORE

# Plain SQL spares each command the start of the mappers.
_RESTORE_PENDING = text(f"SELECT true FROM preferences WHERE name = '{RESTORE.name}'")
# Each running part of HQ listens for changes.
LISTENERS = (
    "SELECT true FROM pg_stat_activity"
    " WHERE datname = current_database() AND starts_with(query, 'LISTEN ')"
)


@contextmanager
def database(settings: Settings | None = None) -> Iterator[tuple[Settings, Database]]:
    """The settings, with `database_url` filled in, and a database whose schema is current."""
    with postgres(settings or load_settings()) as (settings, db):
        if is_behind(db):
            _back_up(settings, db)
            migrate(db)
        with db.read() as tx:
            pending = tx.scalar(_RESTORE_PENDING)
        if pending:
            from hq_admin.finish_restore import finish_restore

            finish_restore(settings, db)
        yield settings, db


@contextmanager
def postgres(settings: Settings) -> Iterator[tuple[Settings, Database]]:
    """The database as it stands, whatever its schema."""
    with ExitStack() as stack:
        if url := settings.database_url.get_secret_value():
            _require_well_formed(url)
        else:
            url = stack.enter_context(Postgres.of(settings.home).used())
        db = Database(url)
        stack.callback(db.engine.dispose)
        if settings.database_url:
            refuse_transaction_pooler(db)
        yield settings.model_copy(update={"database_url": SecretStr(url)}), db


def _back_up(settings: Settings, db: Database) -> None:
    """A backup that fails stops the migration. One that is not carried off does not."""
    with db.read() as tx:
        if stored_revision(tx) is None or not settings.backups_kept:
            return
    from workers.backups.automatic import copy_off_host, make_backup

    file = make_backup(settings, "before-migration")
    print(f"Backed up to {file}, before changing the schema.", file=sys.stderr)
    try:
        copy_off_host(settings, file)
    except Unavailable as failure:
        print(failure, file=sys.stderr)


def _require_well_formed(url: str) -> None:
    try:
        conninfo_to_dict(url)
    except psycopg.ProgrammingError:
        # The library's own message quotes the URL, password and all.
        raise Refused(
            "HQ_DATABASE_URL is not a Postgres URL: "
            "write it as postgresql://USER:PASSWORD@HOST/DATABASE."
        ) from None
