"""Bringing the database to this version's schema."""

from pathlib import Path

from sqlalchemy import text
from sqlalchemy.exc import DataError, IntegrityError, ProgrammingError

import migrations
from hq_core.base.errors import Refused
from hq_core.base.storage.database import Database, Tx, lacks_rights

FOLDER = Path(migrations.__file__).parent


def known_revisions() -> list[str]:
    """Read from the file names, as importing Alembic would slow every command."""
    return sorted(path.name.partition("_")[0] for path in FOLDER.glob("versions/[0-9]*.py"))


def stored_revision(tx: Tx) -> str | None:
    if tx.scalar(text("SELECT to_regclass('alembic_version')")) is None:
        return None
    revision: str | None = tx.scalar(text("SELECT version_num FROM alembic_version"))
    return revision


def is_behind(db: Database) -> bool:
    with db.read() as tx:
        stored = stored_revision(tx)
    if stored is not None and stored not in known_revisions():
        raise Refused(f"The database is from a newer HQ (schema {stored}): upgrade this one.")
    return stored != known_revisions()[-1]


def migrate(db: Database) -> None:
    """All in one transaction, so a migration that fails leaves the database as it was."""
    if not is_behind(db):
        return
    from alembic import command
    from alembic.config import Config

    with db.write(wake=False) as tx:
        tx.execute(text("SET LOCAL idle_in_transaction_session_timeout = 0"))
        config = Config(attributes={"connection": tx.connection()})
        config.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
        try:
            command.upgrade(config, "head")
        except (DataError, IntegrityError, ProgrammingError) as failure:
            if lacks_rights(failure):
                raise
            cause = str(failure.orig).partition("\n")[0]
            raise Refused(
                f"The migration failed ({cause}) and changed nothing: "
                "install the previous version of HQ again."
            ) from None
