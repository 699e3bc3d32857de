"""A private chat can have topics. A reply goes to the one in which the owner spoke."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_topic: ContextVar[int | None] = ContextVar("topic", default=None)


def current_topic() -> int | None:
    return _topic.get()


@contextmanager
def use_topic(topic_id: int | None) -> Iterator[None]:
    before = _topic.set(topic_id)
    try:
        yield
    finally:
        _topic.reset(before)
