"""Running one part in this process: under `hq up`, or alone, as in a container."""

import gc
import io
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack
from importlib import import_module
from queue import SimpleQueue

import structlog
from setproctitle import setproctitle
from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_fixed

from hq_admin.accounts.first_run import require_accounts
from hq_admin.queue import queue, require_redis
from hq_admin.up.health import mark_ready
from hq_admin.up.link import LinkMessage, kill_process_tree, receive, send
from hq_core.base.errors import HQError, Unavailable
from hq_core.base.loading import loading_for_good
from hq_core.base.logs import start_logging
from hq_core.base.settings import load_settings

MODULES = {
    "bot": "bot.main",
    "dispatcher": "workers.processes.dispatcher",
    "worker": "workers.processes.pool",
    "dashboard": "hq_admin.web.server",
}
# A command collects garbage seldom, as it soon ends. A part would hold that garbage for good.
OBJECTS_BETWEEN_COLLECTIONS = 2000
# A part that ended because a server is restarting would have to load its code all over again.
SERVER_WAIT_SECONDS = 20


def run_alone(name: str, **options: str) -> None:
    _begin(name)
    _require_prerequisites(name)
    _serve(name, options, lambda: LinkMessage.SERVE, lambda word: None)


def run_linked(name: str, link: socket.socket) -> int:
    """Runs a part under `hq up`, and returns its exit code."""
    _begin(name)
    orders: SimpleQueue[LinkMessage] = SimpleQueue()
    threading.Thread(target=_follow_supervisor, args=(link, orders), daemon=True).start()
    try:
        _serve(name, {}, orders.get, lambda word: send(link, word), SERVER_WAIT_SECONDS)
    except HQError as error:
        send(
            link,
            LinkMessage.UNAVAILABLE if isinstance(error, Unavailable) else LinkMessage.REFUSED,
            str(error),
        )
        return 1
    return 0


def _begin(name: str) -> None:
    setproctitle(f"hq {name}")
    # The log is unbuffered, as a line that a full disk left in a buffer would fail later forks.
    raw = io.FileIO(2, "w", closefd=False)
    sys.stderr = io.TextIOWrapper(raw, errors="backslashreplace", write_through=True)
    start_logging(name)
    signal.signal(signal.SIGINT, lambda *_: signal.raise_signal(signal.SIGTERM))


def _follow_supervisor(link: socket.socket, orders: SimpleQueue[LinkMessage]) -> None:
    while order := receive(link)[0]:
        orders.put(order)
    # `hq up` was killed. Its servers are stopping, and the next start needs the port and the bot.
    kill_process_tree(os.getpid())


def _require_prerequisites(name: str) -> None:
    """Makes the checks that `hq up` would have made for this part."""
    if name == "bot":
        require_accounts(load_settings(), "telegram_token")
    if name == "worker":
        from workers.sandbox.probe import cap_sandboxes, require_sandbox

        limits = cap_sandboxes()
        require_sandbox()
        require_accounts(load_settings(), "model_key")
        _require_same_release()
        structlog.get_logger().info(limits)


def _require_same_release() -> None:
    """Runs before any migration: a newer worker must not change the schema under the others."""
    from hq_admin.connect import postgres
    from hq_core.base.storage.migrate import stored_revision
    from hq_core.records.jobs.version_check import require_same_release

    with postgres(load_settings()) as (_, db), db.read() as tx:
        if stored_revision(tx):
            require_same_release(tx)


def _serve(
    name: str,
    options: dict[str, str],
    await_order: Callable[[], LinkMessage],
    say: Callable[[LinkMessage], None],
    server_wait: float = 0,
) -> None:
    with loading_for_good():
        main = import_module(MODULES[name]).main
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    order = await_order()
    patiently = Retrying(
        retry=retry_if_exception_type(Unavailable),
        # The part that opens the home must name a wrong address at once.
        stop=stop_after_delay(0 if order is LinkMessage.OPEN else server_wait),
        wait=wait_fixed(0.2),
        reraise=True,
    )
    with ExitStack() as stack:
        settings = stack.enter_context(queue(load_settings()))
        if name != "bot":  # which takes the owner's words with Postgres alone
            patiently(require_redis, settings)
        if name != "dashboard":  # which connects when a page is first asked for
            from hq_admin.connect import database

            settings, db = patiently(lambda: stack.enter_context(database(settings)))
            if order is LinkMessage.OPEN:
                from hq_admin.up.open_home import open_home

                open_home(settings, db)
                say(LinkMessage.OPENED)
            if name == "bot":
                from hq_admin.up.pairing import print_pairing_link

                print_pairing_link(settings, db)
            db.engine.dispose()

        def ready() -> None:
            stack.enter_context(mark_ready(settings, name))
            say(LinkMessage.READY)

        main(settings, ready, **options)
