import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import psutil
import psycopg
import pytest
import redis

from hq_admin.servers.postgres import Postgres
from hq_admin.servers.valkey import Valkey
from hq_core.base.errors import Refused, Unavailable
from tests.host.processes import those, until, working_in

USER = """
import pathlib, sys
from hq_admin.servers.valkey import Valkey
with Valkey(pathlib.Path(sys.argv[1])).used():
    print(flush=True)
    sys.stdin.read()
"""


def ask(url, statement):
    with psycopg.connect(url) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchone()[0] if cursor.description else None


@pytest.mark.parametrize("name", ["мой hq's 100% $HOME?#", 'a, "b"', "long " * 40])
def test_any_folder_serves_and_nothing_is_left(tmp_path_factory, name):
    folder = tmp_path_factory.mktemp("f") / name
    postgres, valkey = Postgres(folder / "p"), Valkey(folder / "v")
    with postgres.used() as database_url, valkey.used() as redis_url:
        assert ask(database_url, "SELECT lower('Я')") == "я"
        assert redis.from_url(redis_url).ping()
        assert {each.sockets.stat().st_mode & 0o777 for each in (postgres, valkey)} == {0o700}
        assert not those(working_in(folder), lambda process: process.net_connections("inet"))
    assert not postgres.sockets.exists() and not valkey.sockets.exists()
    until(lambda: not working_in(folder))


def test_users_that_come_and_go_never_lose_the_server(tmp_path):
    with Postgres(tmp_path).used() as url:
        ask(url, "CREATE TABLE visits ()")

    def visit(seed):
        pauses = random.Random(seed)
        for _ in range(8):
            time.sleep(pauses.uniform(0, 0.25))
            with Postgres(tmp_path).used() as url:
                ask(url, "INSERT INTO visits DEFAULT VALUES")

    with ThreadPoolExecutor() as pool:
        list(pool.map(visit, range(4)))
    until(lambda: not working_in(tmp_path))
    with Postgres(tmp_path).used() as url:
        assert ask(url, "SELECT count(*) FROM visits") == 32


def test_the_server_outlives_its_starter_and_stops_when_the_last_user_is_killed(tmp_path):
    with Valkey(tmp_path).used() as url:
        user = subprocess.Popen(
            [sys.executable, "-c", USER, tmp_path], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        user.stdout.readline()
    with user:
        assert redis.from_url(url).ping()
        user.kill()
    until(lambda: not working_in(tmp_path))


def test_a_killed_postgres_starts_again_with_its_data(tmp_path):
    server = Postgres(tmp_path)
    with server.used() as url:
        ask(url, "CREATE TABLE kept AS SELECT 7")
        for process in working_in(tmp_path):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        until(lambda: not server.is_running())
        server.ensure_serving()
        assert ask(url, "SELECT * FROM kept") == 7


def test_a_server_that_cannot_start_says_why(tmp_path):
    (tmp_path / "data").mkdir(mode=0o700)
    (tmp_path / "data" / "postgresql.conf").touch()
    with pytest.raises(Unavailable, match="not a valid data directory"):
        Postgres(tmp_path).used().__enter__()


def test_a_socket_folder_that_others_can_enter_is_refused(tmp_path):
    server = Valkey(tmp_path)
    server.sockets.mkdir()
    server.sockets.chmod(0o777)
    with pytest.raises(Unavailable, match="not private"):
        server.used().__enter__()
    server.sockets.rmdir()


def test_a_home_that_is_a_file_is_refused(tmp_path):
    (tmp_path / "home").touch()
    with pytest.raises(Refused, match="HQ_HOME"):
        Postgres.of(tmp_path / "home")


def test_postgres_stops_when_it_crashes_so_that_it_is_started_anew(tmp_path):
    server = Postgres(tmp_path)
    with server.used() as url, closing(psycopg.connect(url)) as connection:
        psutil.Process(connection.info.backend_pid).kill()
        until(lambda: not server.is_running())
        server.ensure_serving()
        with psycopg.connect(url) as again:
            assert again.execute("SELECT 1").fetchone() == (1,)
