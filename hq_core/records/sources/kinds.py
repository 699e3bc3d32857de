"""What a kind of source declares, and what it hands in."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, ClassVar, Self

from pydantic import BaseModel

from hq_core.base.storage.database import Tx
from hq_core.model.sources import EventSource
from hq_core.records.chat.language import phrase


class SourceKind(BaseModel, extra="forbid", defer_build=True):
    """One kind of source, which hq_core/wiring/sources.py lists. Its fields are its settings.

    Its docstring is the help for the owner and the producer. A field names a secret, and never
    holds one.
    """

    called: ClassVar[str]

    @classmethod
    def of(cls, source: EventSource) -> Self:
        return cls.model_validate(source.settings)

    @classmethod
    def usage(cls) -> str:
        """Such as `webhook(sender?): What it does.` A `?` marks an optional field."""
        names = (name + "?" * (not each.is_required()) for name, each in cls.model_fields.items())
        return f"{cls.called}({', '.join(names)}): {' '.join((cls.__doc__ or '').split())}"

    @abstractmethod
    def shown(self, tx: Tx, name: str) -> str:
        """All its settings, in the owner's language. Refuses what could not work."""

    def pause(self) -> timedelta | None:
        """The time between two polls. None for a kind whose events are sent to HQ."""
        return None


class Script(SourceKind):
    """Events come from `hq send`."""

    called = "script"

    def shown(self, tx: Tx, name: str) -> str:
        return phrase(tx, "source-script", name=name)


@dataclass(frozen=True)
class NewEvent:
    key: str  # the same key is filed once
    text: str
    title: str = ""  # by default, the text's first line
    thread: str | None = None  # a later event of a thread is about the work on the first
    files: Mapping[str, str] = field(default_factory=dict)  # as `store_files` gives them
    reply: Mapping[str, Any] = field(default_factory=dict)
    # The key names a matter, such as an error, which it reopens by coming again after a fix.
    # Otherwise it names one message, and coming again means nothing.
    may_recur: bool = False
