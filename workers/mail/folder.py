"""One folder of a mailbox, opened so that the server itself refuses any change."""

import hashlib
import imaplib
import re
import ssl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING

from hq_core.base.errors import Refused, Unavailable
from hq_core.base.limits import MAIL_BYTES, MAIL_SERVER_SECONDS
from hq_core.base.mail_addresses import mail_server
from hq_core.base.plain_text import one_line
from hq_core.records.sources.mailbox import Mailbox

if TYPE_CHECKING:
    from imapclient import IMAPClient

HEADING = "BODY.PEEK[HEADER.FIELDS (MESSAGE-ID FROM DATE SUBJECT)]<0.8192>"


@dataclass(frozen=True)
class Heading:
    mark: str  # stays the same when the server numbers its mail anew
    has_id: bool


class Folder:
    def __init__(self, client: "IMAPClient", name: str) -> None:
        self._client = client
        try:
            state = client.select_folder(name, readonly=True)
        except imaplib.IMAP4.abort:
            raise
        except imaplib.IMAP4.error:
            names = one_line(", ".join(str(each[2]) for each in client.list_folders()), 300)
            raise Refused(f"The mailbox has no folder {name}: it has {names}.") from None
        self.validity = int(state[b"UIDVALIDITY"])
        self.last_uid: int = max(client.search(["UID", "*"]), default=0) if state[b"EXISTS"] else 0

    def after(self, uid: int) -> list[int]:
        if uid >= self.last_uid:
            return []
        return sorted(self._client.search(["UID", f"{uid + 1}:{self.last_uid}"]))

    def recent(self, arrived: date, sent: date) -> list[int]:
        """A move to another server can make all mail look newly arrived, but keeps its dates."""
        return sorted(self._client.search(["SINCE", arrived, "NOT", "SENTBEFORE", sent]))

    def headings(self, uids: Sequence[int]) -> dict[int, Heading]:
        """Mail that has been deleted meanwhile is missing from the result."""
        return {
            uid: Heading(
                hashlib.sha256(b"".join(text.lower().split())).hexdigest()[:24],
                has_id=bool(re.search(rb"(?im)^message-id:\s*<", text)),
            )
            for uid, text in self._fetch(uids, HEADING).items()
        }

    def download(self, uid: int) -> bytes | None:
        """At most `MAIL_BYTES` of it."""
        return self._fetch([uid], f"BODY.PEEK[]<0.{MAIL_BYTES}>").get(uid)

    def _fetch(self, uids: Sequence[int], section: str) -> dict[int, bytes]:
        """Servers differ in how they spell the section back."""
        return {
            uid: value or b""
            for uid, items in self._client.fetch(uids, [section]).items()
            for name, value in items.items()
            if name.startswith(b"BODY[")
        }


@contextmanager
def open_folder(mailbox: Mailbox, password: str) -> Iterator[Folder]:
    from imapclient import IMAPClient
    from imapclient.exceptions import LoginError

    place, tls = mail_server(mailbox.server, "imap"), ssl.create_default_context()
    client = None
    try:
        client = IMAPClient(
            place.host,
            place.port,
            ssl=not place.starts_plain,
            ssl_context=tls,
            timeout=MAIL_SERVER_SECONDS,
        )
        if place.starts_plain:
            client.starttls(tls)
        log_in = client.login if (mailbox.user + password).isascii() else client.plain_login
        log_in(mailbox.user, password)
        yield Folder(client, mailbox.folder)
        with suppress(OSError, imaplib.IMAP4.error):
            client.logout()
    except (OSError, imaplib.IMAP4.error) as failure:
        cause = one_line(str(failure).replace(password, "[secret]")) or type(failure).__name__
        if isinstance(failure, LoginError):
            raise Refused(
                f"{place} refused the login of {mailbox.user} ({cause}): set {mailbox.secret} "
                "again. Many providers want an app password."
            ) from None
        raise Unavailable(f"HQ cannot read mail at {place} ({cause}): check the server.") from None
    finally:
        with suppress(OSError):
            if client:
                client.shutdown()
