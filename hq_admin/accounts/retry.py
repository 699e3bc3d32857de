"""A wrong answer at the first run costs only that answer."""

from collections.abc import Callable
from typing import TypeVar

from hq_admin.output import echo
from hq_core.base.errors import HQError

Answer = TypeVar("Answer")


def until_it_works(ask: Callable[[], Answer]) -> Answer:
    """`ask` must prompt before it can fail, so that the owner can end this."""
    while True:
        try:
            return ask()
        except HQError as failure:
            echo(str(failure))
            echo("Try again, or press Ctrl-C.\n")
