"""A step that may fail without taking the rest of its transaction with it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from hq_core.base.storage.database import Tx
from hq_core.base.storage.outages import is_outage


@contextmanager
def isolated(tx: Tx, on_failure: Callable[[Exception], object]) -> Iterator[None]:
    """What fails inside is undone and handed to `on_failure`. Only an outage is raised."""
    try:
        with tx.begin_nested():
            yield
    except Exception as failure:
        if is_outage(failure):
            raise
        on_failure(failure)
