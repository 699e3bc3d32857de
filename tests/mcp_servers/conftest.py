import fcntl
import os
import socket
import subprocess
from contextlib import closing

import pytest

from hq_admin.commands import mcp, secret  # noqa: F401 (they register themselves)
from tests.actions.conftest import spare_children  # noqa: F401
from tests.host.processes import free_port, until
from tests.mcp_servers.crm import Crm
from tests.roles.conftest import Terminal
from tests.standins.mcp_gate import Gate
from workers.base.programs import installed, programs_folder

RELEASE = "2026.8.31"


@pytest.fixture(scope="session")
def npm():
    """Gives the command of one of the reference servers, which are installed once a machine."""
    node = installed("node-for-mcp-tests", ("nodejs 22.*",)) / "bin"
    folder = programs_folder() / f"mcp-servers-{RELEASE}"
    folder.mkdir(exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "installed").exists():
            names = ("everything", "filesystem", "memory")
            packages = [f"@modelcontextprotocol/server-{name}@{RELEASE}" for name in names]
            env = os.environ | {"PATH": f"{node}:{os.environ['PATH']}"}
            install = [node / "npm", "install", "--ignore-scripts", "--prefix", folder]
            subprocess.run([*install, *packages], env=env, check=True)
            (folder / "installed").touch()
    return lambda name: [str(node / "node"), str(folder / f"node_modules/.bin/mcp-server-{name}")]


@pytest.fixture(scope="session")
def everything_url(npm):
    port = free_port()

    def listens():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    command, env = [*npm("everything"), "streamableHttp"], {"PORT": str(port)}
    with subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL) as server:
        try:
            until(listens)
            yield f"http://127.0.0.1:{port}/mcp"
        finally:
            server.kill()


@pytest.fixture
def gate(everything_url):
    with closing(Gate(everything_url)) as door:
        yield door


@pytest.fixture
def cli(database_url, tmp_path, monkeypatch):
    monkeypatch.setenv("HQ_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("HQ_DATABASE_URL", database_url)
    (tmp_path / "home").mkdir(exist_ok=True)
    return Terminal()


@pytest.fixture
def crm(cli, tmp_path):
    return Crm(cli, tmp_path)
