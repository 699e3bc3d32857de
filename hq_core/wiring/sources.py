"""The kinds of source. One that is polled is also listed in workers/jobs/source.py."""

from collections.abc import Mapping

from pydantic import ValidationError

from hq_core.base.errors import Refused
from hq_core.base.plain_text import one_line
from hq_core.model.sources import EventSource
from hq_core.records.sources.issues import Issues
from hq_core.records.sources.kinds import Script, SourceKind
from hq_core.records.sources.mailbox import Mailbox
from hq_core.records.sources.watch import Watch
from hq_core.records.sources.webhook import Webhook
from hq_core.wiring.names import by_name

_LISTED: list[type[SourceKind]] = [
    Script,
    Mailbox,
    Issues,
    Webhook,
    Watch,
]
SOURCE_KINDS = by_name(_LISTED)


def kind_of(source: EventSource) -> SourceKind:
    return SOURCE_KINDS[source.kind].of(source)


def parse_kind(called: str, settings: Mapping[str, object]) -> SourceKind:
    if (kind := SOURCE_KINDS.get(called.strip().lower())) is None:
        known = "\n".join(each.usage() for each in SOURCE_KINDS.values())
        raise Refused(f"{one_line(called, 40)!r} is no kind of source. These are:\n{known}")
    try:
        return kind.model_validate({k: value for k, value in settings.items() if value is not None})
    except ValidationError as invalid:
        faults = (": ".join([*map(str, each["loc"]), each["msg"]]) for each in invalid.errors())
        raise Refused(f"{'; '.join(faults)}.\n{kind.usage()}") from None
