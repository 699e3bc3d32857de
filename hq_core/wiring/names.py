"""Lists of kinds, by the names that the producer and the terminal know them by."""

from collections.abc import Sequence
from typing import TypeVar

from hq_core.records.chat.proposals import Proposal
from hq_core.records.sources.kinds import SourceKind

T = TypeVar("T", Proposal, SourceKind)


def by_name(listed: Sequence[type[T]]) -> dict[str, type[T]]:
    """Called on import, so that a duplicate stops HQ as it starts."""
    named = {each.called: each for each in listed}
    for each in listed:
        if (twin := named[each.called]) is not each:
            raise TypeError(f"{each.__name__} and {twin.__name__} are both called {each.called}.")
    return named
