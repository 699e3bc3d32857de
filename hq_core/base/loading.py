"""Loading code that a long-lived process keeps, and shares with its forks."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def loading_for_good() -> Iterator[None]:
    """Keeps the garbage collector away from all that is loaded, now and later.

    Imports leave little garbage, so collecting during them only takes time. Afterwards a
    collection would stall the process, and write to every page that it shares with its forks.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
