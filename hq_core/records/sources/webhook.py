"""A source whose events are posted to HQ, each signed with the source's own secret."""

from typing import Literal

from hq_core.base.storage.database import Tx
from hq_core.records.chat.language import phrase
from hq_core.records.sources.kinds import SourceKind

Sender = Literal["plain", "github", "gitea", "sentry"]


class Webhook(SourceKind):
    """Events are posted to HQ's public address. sender: plain (any JSON), github, gitea or
    sentry."""

    called = "webhook"
    sender: Sender = "plain"

    def shown(self, tx: Tx, name: str) -> str:
        values = {"path": hook_path(name), "secret": hook_secret(name)}
        return phrase(tx, "source-webhook", sender=self.sender, **values)


def hook_path(name: str) -> str:
    return f"/hooks/{name}"


def hook_secret(name: str) -> str:
    return "HOOK_" + name.upper().replace("-", "_")
