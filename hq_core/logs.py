"""One log format for every part: a line an event, with the task and run that it concerns."""

import logging
import sys

import structlog


def start_logging(part: str, *, quiet: bool = False) -> None:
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
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
    )
    structlog.contextvars.bind_contextvars(part=part)
    # Libraries log request addresses at lower levels, and Telegram's hold the token.
    line = f"%(asctime)s [%(name)s] %(message)s {part=}"
    logging.basicConfig(level=logging.WARNING, format=line, force=True)
