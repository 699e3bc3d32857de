"""A message from the chat, with Telegram's shapes left behind."""

from dataclasses import dataclass
from datetime import datetime

from hq_core.model.inbox import Kind, Words


@dataclass(frozen=True)
class IncomingFile:
    file_id: str
    unique_id: str
    name: str
    size: int | None
    is_speech: bool


@dataclass(frozen=True)
class Incoming:
    message_id: int
    sent_at: datetime
    topic_id: int | None
    kind: Kind
    text: str
    with_links: str | None
    source: str
    album: str | None
    quote: str
    reply_to: int | None
    files: tuple[IncomingFile, ...]

    @property
    def title(self) -> str:
        return self.text.strip() or ", ".join(file.name for file in self.files) or self.kind

    def as_words(self) -> Words:
        return Words(
            message_id=self.message_id,
            sent_at=self.sent_at,
            topic_id=self.topic_id,
            kind=self.kind,
            text=self.text,
            with_links=self.with_links,
            source=self.source,
            album=self.album,
            quote=self.quote,
        )
