"""A Postgres of the owner's own that HQ cannot work with is named for what it is."""

import os
import shutil
import subprocess
from contextlib import contextmanager, suppress

import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from hq_admin.connect import database
from hq_core.base.errors import Refused
from hq_core.base.settings import Settings
from hq_core.base.storage import poolers
from tests.host.processes import free_port, until
from workers.base.programs import program

POOLER = """\
[databases]
hq = host={host} dbname={dbname} user={user}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = {mode}
"""


def connect(url, home):
    with database(Settings(home=home, database_url=url)):
        pass


def as_new_user(url, *statements):
    user = f"user_of_{conninfo_to_dict(url)['dbname']}"
    with psycopg.connect(url, autocommit=True) as admin:
        for statement in ("CREATE USER {user}", *statements):
            admin.execute(statement.format(user=user, database=admin.info.dbname))
    return make_conninfo(url, user=user)


@contextmanager
def pooler(url, mode, folder):
    def answers():
        with suppress(psycopg.OperationalError), psycopg.connect(pooled):
            return True

    port, settings = free_port(), folder / "pgbouncer.ini"
    settings.write_text(POOLER.format_map(conninfo_to_dict(url) | {"port": port, "mode": mode}))
    pooled = f"postgresql://hq@127.0.0.1:{port}/hq"
    # PgBouncer refuses to run as root.
    nobody = ("--unshare-user", "--uid", "65534", "--dev-bind", "/", "/", "--die-with-parent")
    binary = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
    with subprocess.Popen([program("sandbox", "bwrap"), *nobody, binary, settings]) as process:
        try:
            until(answers)
            yield pooled
        finally:
            process.kill()


@pytest.mark.parametrize(
    ("template", "statements"),
    [
        ("template0", []),
        ("template0", ["REVOKE ALL ON SCHEMA public FROM PUBLIC"]),
        ("migrated", []),
        ("migrated", ["REVOKE ALL ON SCHEMA public FROM PUBLIC"]),
    ],
)
def test_a_user_without_rights_is_told_so(databases, tmp_path, template, statements):
    url = as_new_user(databases.fresh(template), *statements)
    with pytest.raises(Refused, match=r"user in HQ_DATABASE_URL lacks rights .* the owner of"):
        connect(url, tmp_path)


def test_owning_the_database_is_enough(databases, tmp_path):
    url = as_new_user(databases.fresh("template0"), "ALTER DATABASE {database} OWNER TO {user}")
    connect(url, tmp_path)
    with psycopg.connect(url) as owner:
        assert owner.execute("SELECT name FROM goals").fetchall() == [("main",)]


def test_only_a_pooler_in_transaction_mode_is_refused(database_url, tmp_path, monkeypatch):
    with pooler(database_url, "session", tmp_path) as url:
        connect(url, tmp_path)
    monkeypatch.setattr(poolers, "ECHO_SECONDS", 0.2)
    refused = pytest.raises(Refused, match="pooler in transaction mode")
    with pooler(database_url, "transaction", tmp_path) as url, refused:
        connect(url, tmp_path)
