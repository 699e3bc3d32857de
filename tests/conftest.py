"""One real Postgres for the session. Each test gets a copy of a migrated template database."""

import gc
import itertools
import os
import shutil
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import psycopg
import pytest
from hypothesis import HealthCheck, settings
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from hq_admin.servers.postgres import Postgres
from hq_core.base.storage.database import Database
from hq_core.base.storage.migrate import migrate
from tests.scene import Scene
from tests.shared_sql import share_compiled_sql

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")
share_compiled_sql()
# At the usual pace, collecting garbage would be a large part of each test's time.
gc.set_threshold(50_000, 5, 5)


def pytest_collection_finish():
    """A collection that walked every library would hold a transaction up for seconds."""
    gc.freeze()


@pytest.fixture(autouse=True)
def _own_environment():
    """Loading the settings writes proxy variables, which must not reach the next test."""
    with mock.patch.dict(os.environ):
        yield


class Databases:
    def __init__(self, url):
        self._url, self._numbers = url, itertools.count()
        self._admin = psycopg.connect(url, autocommit=True)
        for setting in ("fsync", "full_page_writes", "synchronous_commit"):
            self._admin.execute(f"ALTER SYSTEM SET {setting} = off")
        self._admin.execute("SELECT pg_reload_conf()")
        self._admin.execute("CREATE DATABASE migrated")
        template = Database(make_conninfo(url, dbname="migrated"))
        migrate(template)
        template.engine.dispose()

    def fresh(self, template="migrated"):
        name = f"test_{next(self._numbers)}"
        self._admin.execute(f"CREATE DATABASE {name} TEMPLATE {template} STRATEGY file_copy")
        return make_conninfo(self._url, dbname=name)

    def drop(self, url):
        """Kept, they would take gigabytes, and autovacuum would visit each of them every minute."""
        name = conninfo_to_dict(url)["dbname"]
        self._admin.execute(f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")

    def close(self):
        self._admin.close()


@pytest.fixture(scope="session")
def databases():
    """In memory where there is room, as a disk can take half a second to drop a database."""
    memory = "/dev/shm" if shutil.disk_usage("/dev/shm").free > 2**31 else None
    with (
        TemporaryDirectory(prefix="hq-tests-", dir=memory) as folder,
        Postgres(Path(folder)).used() as url,
        closing(Databases(url)) as made,
    ):
        yield made


@pytest.fixture
def database_url(databases):
    yield (url := databases.fresh())
    databases.drop(url)


@pytest.fixture
def db(database_url):
    """On the real clock."""
    made = Database(database_url)
    yield made
    made.engine.dispose()


@pytest.fixture
def scene(database_url, tmp_path):
    """The rules alone, on a stub clock, with no worker and no model."""
    with closing(Scene(database_url, tmp_path)) as made:
        yield made


@pytest.fixture
def crew(database_url, tmp_path):
    """Real jobs, sandboxes, git and agents, with no bot and no Redis, and so quick to start."""
    from tests.crew import Crew

    with closing(Crew(database_url, tmp_path)) as made:
        yield made


@pytest.fixture
def world(database_url, tmp_path):
    """The real `hq up`, with a chat, a scripted model and a small repository."""
    from tests.world import World

    with World(tmp_path, database_url) as made:
        yield made


@pytest.fixture
def accounts():
    from tests.standins.model import KEY, ModelApi
    from tests.standins.telegram import OWNER, TOKEN, Telegram

    with ExitStack() as stack:
        chat, model = (stack.enter_context(closing(kind())) for kind in (Telegram, ModelApi))
        yield {
            "HQ_TELEGRAM_TOKEN": TOKEN,
            "HQ_TELEGRAM_API": chat.url,
            "HQ_OWNER_ID": str(OWNER),
            "HQ_MODEL_KEY": KEY,
            "HQ_MODEL_API": model.url,
        }


# Each of these starts or needs something besides Postgres: git, a server, a sandbox or a browser.
SLOW_FIXTURES = {
    "anyio_backend",
    "browser",
    "chat",
    "cli",
    "desk",
    "lab",
    "openai",
    "shop",
    "spare_children",
}


def pytest_addoption(parser):
    parser.addoption("--fast", action="store_true", help="run only the tests of the rules")


def pytest_collection_modifyitems(config, items):
    """A test of the rules is one that uses `scene` and no slow fixture."""
    if config.getoption("--fast"):
        scenes = [item for item in items if "scene" in item.fixturenames]
        items[:] = [item for item in scenes if SLOW_FIXTURES.isdisjoint(item.fixturenames)]
