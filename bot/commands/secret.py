"""`/secret` alone. With an argument it is never stored, so bot/incoming/secret_messages.py acts."""

from bot.commands import command
from hq_core.base.storage.database import Tx
from hq_core.base.storage.named_secrets import kept_names
from hq_core.records.chat.language import phrase


@command("secret", "menu-secret")
def secret(tx: Tx, _: str) -> str:
    names = kept_names(tx)
    heading = phrase(tx, "secrets-kept" if names else "secrets-none")
    return "\n".join([heading, *names, "", phrase(tx, "secret-how")])
