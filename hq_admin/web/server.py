"""The dashboard as a part."""

import logging
import signal
import sys
import threading
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import cache
from typing import TYPE_CHECKING, TypeVar
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from waitress.server import create_server

from hq_admin.web.access import LOOPBACK, listen, password
from hq_core.base.limits import WEBHOOK_BYTES
from hq_core.base.settings import Settings

if TYPE_CHECKING:
    from hq_core.base.storage.database import Database

Made = TypeVar("Made")


def main(settings: Settings, ready: Callable[[], None], host: str = LOOPBACK) -> None:
    """Pages and database are loaded on the first visit, as most days nobody comes."""
    stack, secret = ExitStack(), password(settings)

    @_once
    def db() -> "Database":
        from hq_admin.connect import database

        return stack.enter_context(database(settings))[1]

    @_once
    def app() -> WSGIApplication:
        from hq_admin.web.app import create_app

        return create_app(settings, db, secret)

    @_once
    def hooks() -> WSGIApplication:
        from hq_admin.web.hooks import create_hooks

        return create_hooks(settings, db)

    def serve(environ: WSGIEnvironment, respond: StartResponse) -> Iterable[bytes]:
        return (hooks if environ["PATH_INFO"].startswith("/hooks/") else app)()(environ, respond)

    # waitress warns whenever a browser asks for more files at once than there are threads.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server = create_server(
        serve,
        sockets=[listen(host, settings.dashboard_port)],
        # waitress takes in a whole body before the request is checked, so it refuses a large one.
        max_request_body_size=WEBHOOK_BYTES + 1,
        asyncore_loop_timeout=30,
    )
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with stack:
        ready()
        server.run()


def _once(make: Callable[[], Made]) -> Callable[[], Made]:
    kept, turn = cache(make), threading.Lock()

    def made() -> Made:
        with turn:
            return kept()

    return made
