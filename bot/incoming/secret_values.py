"""What is done with a secret that the owner typed."""

from bot.incoming.updates import explaining
from bot.telegram.api import Json
from hq_core.base.errors import Refused
from hq_core.base.limits import CHAT_SECRET_CHARACTERS
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Tx
from hq_core.base.storage.named_secrets import drop_secret, name_of
from hq_core.model.inbox import Kind
from hq_core.records.chat.language import phrase
from hq_core.records.inbox.incoming import Incoming
from hq_core.wiring.typed_secrets import go_on_with_secret, keep_typed_secret

# A client makes these from marks such as ** and __, and drops the marks from the text.
STYLES = ("bold", "italic", "underline", "strikethrough", "spoiler", "code", "pre")
KEEP_THE_TEXT = ("spoiler", "code", "pre")


def refuse_altered(tx: Tx, body: Json, message: Incoming, value: str) -> None:
    """Refuses a value that may not have arrived as the owner has it."""
    if message.files or message.kind is Kind.SHARED or "rich_message" in body or not value:
        raise Refused(phrase(tx, "secret-not-text"))
    if len(message.text) >= CHAT_SECRET_CHARACTERS:
        raise Refused(phrase(tx, "secret-too-long", most=CHAT_SECRET_CHARACTERS))
    units = len(value.encode("utf-16-le", "surrogatepass")) // 2
    for entity in body.get("entities", ()):
        is_wrapping = entity["type"] in KEEP_THE_TEXT and entity["length"] >= units
        if entity["type"] in STYLES and not is_wrapping:
            raise Refused(phrase(tx, "secret-formatted"))


def take_value(
    tx: Tx, settings: Settings, setting: str, label: str, value: str, question_id: int | None = None
) -> None:
    keep_typed_secret(tx, settings, setting, label, value)
    with explaining(tx):
        go_on_with_secret(tx, question_id)


def remove_secret(tx: Tx, settings: Settings, setting: str) -> str:
    key = "secret-removed" if drop_secret(tx, settings, setting) else "secret-unknown"
    return phrase(tx, key, name=name_of(setting))
