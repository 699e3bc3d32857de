"""`hq restore`: a backup in place of the database, in one transaction."""

from pathlib import Path

import psycopg
from psycopg import sql

from hq_admin.connect import LISTENERS, database, postgres
from hq_admin.servers.locks import lock_file, try_lock
from hq_core.base.errors import Refused
from hq_core.base.settings import Settings
from hq_core.base.storage.database import unreachable
from hq_core.base.storage.migrate import known_revisions
from hq_core.base.storage.preferences import RESTORE
from hq_core.exchange.after_restore import LaterAction, Restore
from hq_core.model.jobs import JobKind
from workers.backups.automatic import make_backup
from workers.backups.dumps import load, taken_at

# What a first start writes by itself, before the owner has done anything.
BOOKKEEPING = {"alembic_version", "preferences", "hosts", "jobs", "outbox"}
TABLES = "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"
CLEAR = f"""
DO $$ DECLARE doomed text; BEGIN
    FOR doomed IN {TABLES} LOOP EXECUTE format('DROP TABLE %I CASCADE', doomed); END LOOP;
    FOR doomed IN SELECT oid::regprocedure FROM pg_proc
        WHERE pronamespace = current_schema()::regnamespace
        AND oid NOT IN (SELECT objid FROM pg_depend WHERE deptype = 'e')
    LOOP EXECUTE format('DROP FUNCTION %s CASCADE', doomed); END LOOP;
END $$"""
# The note commits with the data, and no command or part opens the database until it is dealt with.
FINISH = sql.SQL("""
DO $$ BEGIN
    IF (SELECT version_num FROM alembic_version) <> ALL({known}) THEN
        RAISE 'it is from a newer HQ: upgrade this one';
    END IF;
END $$;
INSERT INTO preferences (name, value) VALUES ({name}, {note})
    ON CONFLICT (name) DO UPDATE SET value = excluded.value;
ANALYZE""")


def restore(settings: Settings, file: Path, *, overwrite: bool) -> Path | None:
    """Returns the backup of what it overwrote, if that was anything."""
    note = Restore(taken_at=taken_at(file))
    with lock_file(settings.home / "up.lock") as up, postgres(settings) as (settings, db):
        try:
            with db.connect() as connection:
                if not try_lock(up) or connection.execute(LISTENERS).rowcount:
                    raise Refused("HQ is running on this database: stop it, then restore.")
                if has_data := _has_data(connection):
                    note.later_actions = _actions_since(connection, note)
        except psycopg.OperationalError as failure:
            raise unreachable(failure) from failure
        if has_data and not overwrite:
            raise Refused(
                "This HQ already holds data. Restore into a new HQ_HOME or an empty database, "
                "or pass --overwrite, which backs the present data up first."
            )
        saved = make_backup(settings, "before-restore", spare=file) if has_data else None
        finish = FINISH.format(
            known=known_revisions(), name=RESTORE.name, note=note.model_dump_json()
        )
        load(db.url, file, CLEAR, finish.as_string())
        with database(settings):
            return saved


def _has_data(connection: psycopg.Connection) -> bool:
    tables = {name for (name,) in connection.execute(TABLES)}
    if tables and not {"alembic_version", "goals", "tasks"} <= tables:
        raise Refused(
            f"The database holds another program's tables, such as {min(tables)}: "
            "set HQ_DATABASE_URL to a database of HQ's own."
        )
    for table in tables - BOOKKEEPING:
        condition = "id > 1 OR name <> 'main' OR purpose <> ''" if table == "goals" else "true"
        query = sql.SQL("SELECT FROM {} WHERE {} LIMIT 1")
        if connection.execute(query.format(sql.Identifier(table), sql.SQL(condition))).rowcount:
            return True
    return False


def _actions_since(connection: psycopg.Connection, note: Restore) -> list[LaterAction]:
    begun = connection.execute(
        "SELECT key, target, arguments FROM operations WHERE kind = %s"
        " AND stage IN ('acting', 'done', 'unknown') AND coalesce(settled_at >= %s, true)"
        " ORDER BY id",
        (JobKind.ACTION, note.taken_at),
    )
    return [LaterAction(key=key, target=target, arguments=given) for key, target, given in begun]
