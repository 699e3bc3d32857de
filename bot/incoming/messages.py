"""From Telegram's JSON to an `Incoming`."""

import json
import mimetypes
from datetime import UTC, datetime, tzinfo
from typing import Any

from bot.telegram.api import Json
from bot.telegram.rich_text import blocks_within, flatten
from hq_core.base.limits import QUOTE_CHARACTERS
from hq_core.base.plain_text import clipped
from hq_core.model.inbox import Kind
from hq_core.records.inbox.incoming import Incoming, IncomingFile

# The order matters: an animation also comes as a document, and a venue as a location.
FILES = {
    "animation": ".mp4",
    "live_photo": ".mp4",
    "photo": ".jpg",
    "video": ".mp4",
    "video_note": ".mp4",
    "voice": ".ogg",
    "voice_note": ".ogg",
    "audio": ".mp3",
    "document": "",
}
SPEECH = ("voice", "voice_note", "video_note")
SHARED = (
    "venue", "location", "contact", "poll", "checklist", "sticker",
    "dice", "story", "game", "invoice", "paid_media", "giveaway",
)  # fmt: skip
_NOISE = ("id", "file_id", "file_unique_id", "persistent_id", "thumbnail", "width", "height")


def read_message(message: Json, zone: tzinfo = UTC) -> Incoming | None:
    """None when it holds nothing to file, such as a pin. A forward is dated in `zone`."""
    text, with_links = _text(message, links=False), _text(message, links=True)
    files, shared = _files(message), _shared(message)
    if not (text or files or shared):
        return None
    source = _origin(message["forward_origin"], zone) if "forward_origin" in message else ""
    replied = message.get("reply_to_message", {})
    if "forum_topic_created" in replied:  # every message in a topic replies to its opening
        replied = {}
    return Incoming(
        message_id=message["message_id"],
        sent_at=datetime.fromtimestamp(message["date"], UTC),
        topic_id=topic_in(message),
        kind=Kind.FORWARD if source else Kind.SHARED if shared and not text else Kind.WORDS,
        text=text or shared,
        with_links=with_links if with_links != text else None,
        source=source,
        album=message.get("media_group_id"),
        quote=_quote(message, replied, zone),
        reply_to=replied.get("message_id"),
        files=tuple(files),
    )


def topic_in(message: Json) -> int | None:
    return message.get("message_thread_id") if message.get("is_topic_message") else None


def _text(message: Json, links: bool) -> str:
    if "rich_message" in message and not message.get("text"):
        return flatten(message["rich_message"].get("blocks", []), links)
    text: str = message.get("text") or message.get("caption", "")
    entities = message.get("entities") or message.get("caption_entities", ())
    ends = sorted((e["offset"] + e["length"], e["url"]) for e in entities if links and "url" in e)
    if not ends:
        return text
    units = bytearray(text.encode("utf-16-le", "surrogatepass"))  # what offsets count
    for end, address in reversed(ends):
        units[2 * end : 2 * end] = f" ({address})".encode("utf-16-le")
    return units.decode("utf-16-le", "replace")


def _files(message: Json) -> list[IncomingFile]:
    holders = [message, *blocks_within(message.get("rich_message", {}).get("blocks", []))]
    if "live_photo" in message:
        holders.append(message["live_photo"])
    if (outside := message.get("external_reply")) and not outside.keys() & set(SPEECH):
        holders.append(outside)
    files = []
    for holder in holders:
        if kind := next((kind for kind in FILES if holder.get(kind)), None):
            file = holder[kind]
            if isinstance(file, list):  # a photo, in several sizes
                file = max(file, key=lambda size: size.get("width", 0) * size.get("height", 0))
            suffix = FILES[kind] or mimetypes.guess_extension(file.get("mime_type", "")) or ""
            name = file.get("file_name") or kind + suffix
            file_id, size = file["file_id"], file.get("file_size")
            unique_id = file.get("file_unique_id", file_id)
            files.append(IncomingFile(file_id, unique_id, name, size, kind in SPEECH))
    return files


def _shared(message: Json) -> str:
    kind = next((kind for kind in SHARED if kind in message), None)
    return f"{kind}: {json.dumps(_facts(message[kind]), ensure_ascii=False)}" if kind else ""


def _facts(value: Any) -> Any:
    if isinstance(value, list):
        return [_facts(each) for each in value]
    if isinstance(value, dict):
        kept = {name: each for name, each in value.items() if each is not False}
        return {name: _facts(each) for name, each in kept.items() if name not in _NOISE}
    return value


def _quote(message: Json, replied: Json, zone: tzinfo) -> str:
    """The part that the owner marked, or else the start of what they replied to."""
    quoted = _text(message.get("quote", {}), links=True)
    if outside := message.get("external_reply"):
        return f"{_origin(outside.get('origin', {}), zone)}: {quoted or _shared(outside)}"
    return quoted or clipped(_text(replied, links=True), QUOTE_CHARACTERS)


def _origin(origin: Json, zone: tzinfo) -> str:
    who = origin.get("sender_user") or origin.get("sender_chat") or origin.get("chat") or {}
    names = [who.get(part) for part in ("title", "first_name", "last_name")]
    names += [origin.get("sender_user_name"), "username" in who and f"@{who['username']}"]
    names.append("author_signature" in origin and f"({origin['author_signature']})")
    when = f", {datetime.fromtimestamp(origin.get('date', 0), zone):%Y-%m-%d %H:%M %Z}"
    return (" ".join(filter(None, names)) or "someone") + when
