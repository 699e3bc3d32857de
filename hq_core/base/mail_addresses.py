"""How a mail address and a mail server are written down."""

import re
from email.utils import formataddr, getaddresses
from typing import Literal
from urllib.parse import urlsplit

from pydantic import BaseModel

from hq_core.base.errors import Refused
from hq_core.base.host_names import HOST
from hq_core.base.plain_text import one_line

_ADDRESS = re.compile(r"[\w.!#$%&'*+/=?^`{|}~-]{1,64}@[a-z0-9-]+(\.[a-z0-9-]+)+", re.ASCII)
LONGEST_LIST = 600
# On these ports TLS comes first. On any other, STARTTLS is required before the password.
TLS_PORTS = {"smtp": 465, "imap": 993}


class MailServer(BaseModel, frozen=True):
    host: str
    port: int
    starts_plain: bool

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"


def mail_server(text: str, protocol: Literal["smtp", "imap"]) -> MailServer:
    """From `HOST[:PORT]`. `smtps://` or `imaps://` before it puts TLS first on any port."""
    scheme, _, place = text.strip().lower().removesuffix("/").rpartition("://")
    found = HOST.fullmatch(place)
    port = int(found["port"] or TLS_PORTS[protocol]) if found else 0
    if scheme not in ("", protocol, f"{protocol}s") or "*" in place or not 0 < port < 65536:
        # The error does not quote the text, as it may hold a password.
        raise Refused(f"Write the {protocol.upper()} server as {protocol}.example.com[:PORT].")
    is_tls_first = scheme == f"{protocol}s" or port == TLS_PORTS[protocol]
    return MailServer(
        host=str(urlsplit(f"//{place}").hostname), port=port, starts_plain=not is_tls_first
    )


def mail_addresses(text: str) -> list[str]:
    """The bare addresses in a list. A domain comes in ASCII, so a lookalike shows as one."""
    pairs = getaddresses([text.replace(";", ",")]) if len(text) <= LONGEST_LIST else []
    found = [_in_ascii(address) for _, address in pairs if address]
    if not found or not all(map(_ADDRESS.fullmatch, found)) or re.search("[\r\n]", text.strip()):
        raise Refused(f"{one_line(text, 80)!r} is no mail address: write name@example.com.")
    return list(dict.fromkeys(found))


def sender_header(text: str) -> str:
    """One address, with its name if it has one, as a `From` header holds it."""
    address, *others = mail_addresses(text)
    if others:
        raise Refused("Mail comes from one address: write it as Shop <help@example.com>.")
    return formataddr((getaddresses([text])[0][0], address))


def _in_ascii(address: str) -> str:
    name, _, domain = address.rpartition("@")
    try:
        return f"{name}@{domain.lower().encode('idna').decode()}"
    except UnicodeError:
        return ""
