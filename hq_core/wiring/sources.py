"""The kinds of source. One that is polled is also listed in workers/jobs/source.py."""

from hq_core.model.sources import EventSource
from hq_core.records.sources.kinds import Script, SourceKind

_LISTED: list[type[SourceKind]] = [
    Script,
]
SOURCE_KINDS = {each.called: each for each in _LISTED}
if len(SOURCE_KINDS) != len(_LISTED):
    raise TypeError("Two kinds of source have the same `called`.")


def kind_of(source: EventSource) -> SourceKind:
    return SOURCE_KINDS[source.kind].of(source)
