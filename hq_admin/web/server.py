"""The dashboard as a part."""

import logging
import signal
import sys
from collections.abc import Callable

from waitress.server import create_server

from hq_admin.web.access import listen, password
from hq_admin.web.app import create_app
from hq_core.limits import KIB
from hq_core.settings import Settings


def main(settings: Settings, ready: Callable[[], None], host: str) -> None:
    # It warns whenever a browser asks for more files at once than there are threads.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server = create_server(
        create_app(settings.redis_url.get_secret_value(), password(settings)),
        sockets=[listen(host, settings.dashboard_port)],
        # waitress takes in a whole body before the guard sees the request. No page sends one.
        max_request_body_size=64 * KIB,
        asyncore_loop_timeout=30,
    )
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    ready()
    server.run()
