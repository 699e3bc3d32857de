import subprocess

from hq_core.base.storage.database import Database
from hq_core.model.schema import SCHEMA
from workers.base.programs import program


def schema_of(url):
    dump = [program("postgres-18", "pg_dump"), "--schema-only", "--restrict-key=same"]
    return subprocess.check_output([*dump, "--exclude-table=alembic_version", url], text=True)


def test_the_migrations_make_exactly_the_tables_and_triggers_of_the_code(databases):
    from_code = Database(databases.fresh("template0"))
    SCHEMA.create_all(from_code.engine)
    from_code.engine.dispose()
    assert "CREATE TRIGGER no_cycle" in schema_of(from_code.url)
    assert schema_of(databases.fresh()).splitlines() == schema_of(from_code.url).splitlines()
