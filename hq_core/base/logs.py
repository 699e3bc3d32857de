"""One log format for every part: a line an event, with the task and run that it concerns."""

import logging
import sys
from contextlib import suppress

import structlog


class _Logger(structlog.WriteLogger):
    def msg(self, message: str) -> None:
        # A full disk costs a line of the log, and not the part that wrote it.
        with suppress(OSError):
            super().msg(message)

    info = warning = error = exception = critical = msg


def start_logging(part: str, *, quiet: bool = False) -> None:
    logger = _Logger(sys.stderr)
    renderer = structlog.dev.ConsoleRenderer(
        colors=sys.stderr.isatty(),
        pad_event_to=0,
        # The rich formatter prints local variables, and those can hold a key.
        exception_formatter=structlog.dev.plain_traceback,
    )
    structlog.configure(
        processors=[
            structlog.contextvars.merge_contextvars,
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="%Y-%m-%d %H:%M:%S", utc=False),
            renderer,
        ],
        wrapper_class=structlog.make_filtering_bound_logger(
            logging.ERROR if quiet else logging.INFO
        ),
        logger_factory=lambda *_: logger,
    )
    structlog.contextvars.bind_contextvars(part=part)
    # Libraries log request addresses at lower levels, and Telegram's hold the token.
    line = f"%(asctime)s [%(name)s] %(message)s {part=}"
    logging.basicConfig(level=logging.WARNING, format=line, force=True)
