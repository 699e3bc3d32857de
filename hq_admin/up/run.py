"""`hq up`, from its checks to its clean stop."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module

import structlog

from hq_admin.accounts.first_run import with_accounts
from hq_admin.servers.embedded import EmbeddedServer
from hq_admin.servers.locks import lock_file, try_lock
from hq_admin.servers.postgres import Postgres
from hq_admin.servers.valkey import Valkey
from hq_admin.up.part import MODULES
from hq_admin.up.supervisor import Supervisor
from hq_admin.web.access import LOOPBACK, listen, where_password_is
from hq_core.base.errors import Refused
from hq_core.base.loading import loading_for_good
from hq_core.base.logs import start_logging
from hq_core.base.settings import Settings, load_settings
from workers.sandbox.probe import cap_sandboxes, require_sandbox


def up() -> None:
    start_logging("up")
    _exit_on_stop_signals()
    settings = load_settings()
    limits = cap_sandboxes()
    require_sandbox()
    with ExitStack() as stack:
        stack.enter_context(_single_instance(settings))
        listen(LOOPBACK, settings.dashboard_port).close()
        settings = with_accounts(settings)
        structlog.get_logger().info(limits)

        servers = _embedded_servers(settings)
        for server in servers.values():
            stack.enter_context(server.started())
        _load_what_parts_share()
        for name, server in servers.items():
            server.ensure_serving()
            os.environ[name] = server.url
        os.environ["HQ_HOME"] = str(settings.home)
        supervisor = Supervisor(list(servers.values()))
        stack.callback(supervisor.stop)
        supervisor.start(MODULES)
        supervisor.watch(lambda: _announce(settings))


@loading_for_good()
def _load_what_parts_share() -> None:
    """The parts are forks of this process, so what it loads is held in memory once."""
    import_module("aiohttp")  # for the bot, and for most models' clients
    import_module("hq_admin.connect")
    import_module("workers.processes.dispatcher").warm_up()


def _exit_on_stop_signals() -> None:
    """A second signal cuts the wait for the parts short."""
    stops = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # as it is under nohup
        stops.append(signal.SIGHUP)
    for stop in stops:
        signal.signal(stop, lambda *_: sys.exit(0))


@contextmanager
def _single_instance(settings: Settings) -> Iterator[None]:
    with lock_file(settings.home / "up.lock") as lock:
        if not try_lock(lock):
            holder = os.read(lock, 20).decode()
            raise Refused(
                f"HQ is already running on {settings.home} (process {holder}): "
                "stop that one first, or set HQ_HOME to another folder."
            )
        os.ftruncate(lock, 0)
        os.write(lock, str(os.getpid()).encode())
        yield


def _embedded_servers(settings: Settings) -> dict[str, EmbeddedServer]:
    """The embedded servers, by the setting that each one stands in for."""
    servers: dict[str, EmbeddedServer] = {}
    if not settings.database_url:
        servers["HQ_DATABASE_URL"] = Postgres.of(settings.home)
    if not settings.redis_url:
        servers["HQ_REDIS_URL"] = Valkey.of(settings.home)
    return servers


def _announce(settings: Settings) -> None:
    print(
        f"Dashboard: http://{LOOPBACK}:{settings.dashboard_port} "
        f"(any user name; the password is in {where_password_is(settings)})\n"
        "HQ is up. Ctrl-C stops it.",
        flush=True,
    )
