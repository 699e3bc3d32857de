"""A folder of a mailbox as a source."""

from datetime import timedelta

from pydantic import Field

from hq_core.base.errors import Refused
from hq_core.base.mail_addresses import mail_server
from hq_core.base.storage.database import Tx
from hq_core.base.storage.named_secrets import FORGE_PREFIX, secret_name
from hq_core.records.chat.language import phrase
from hq_core.records.sources.kinds import SourceKind

ONE_LINE = r"^[^\x00-\x1f]{1,200}$"


class Mailbox(SourceKind):
    """New mail in one IMAP folder. server: HOST[:PORT]. secret: the name of the password."""

    called = "mailbox"
    server: str
    user: str = Field(pattern=ONE_LINE)
    secret: str
    folder: str = Field("INBOX", pattern=ONE_LINE)
    seconds: int = Field(60, ge=1, le=86_400)

    def shown(self, tx: Tx, name: str) -> str:
        if self.secret.startswith(FORGE_PREFIX):
            raise Refused("A forge's token goes only to its forge: name the mail's password.")
        return phrase(
            tx,
            "source-mailbox",
            name=name,
            folder=self.folder,
            user=self.user,
            server=str(mail_server(self.server, "imap")),
            secret=secret_name(self.secret),
            seconds=self.seconds,
        )

    def pause(self) -> timedelta:
        return timedelta(seconds=self.seconds)
