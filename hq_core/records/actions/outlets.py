"""Where a ready-made action sends. HQ is its program, so the owner writes no script."""

import re
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, Field

from hq_core.base.errors import Refused
from hq_core.base.limits import WEB_ADDRESS_CHARACTERS
from hq_core.base.mail_addresses import MailServer


class MailOutlet(BaseModel, frozen=True):
    kind: Literal["mail"] = "mail"
    server: MailServer
    sender: str  # an address, perhaps with a name
    user: str
    secret: str  # the name of the password

    def __str__(self) -> str:
        return f"mail from {self.sender} through {self.server}"


class CommentOutlet(BaseModel, frozen=True):
    kind: Literal["comment"] = "comment"
    surface: str

    def __str__(self) -> str:
        return f"comment on an issue of {self.surface}"


class ChannelOutlet(BaseModel, frozen=True):
    kind: Literal["channel"] = "channel"
    chat: str
    secret: str = ""  # the name of another bot's token

    def __str__(self) -> str:
        return f"post to {self.chat}"


class HookOutlet(BaseModel, frozen=True):
    kind: Literal["hook"] = "hook"
    address: str  # or the name of a secret that holds it
    secret: str = ""  # the name of a bearer token

    @property
    def is_hidden(self) -> bool:
        return "://" not in self.address

    def __str__(self) -> str:
        return f"POST {self.address}"


Outlet = Annotated[
    MailOutlet | CommentOutlet | ChannelOutlet | HookOutlet, Field(discriminator="kind")
]


def channel_name(text: str) -> str:
    """`@name` from a name or its t.me link, or the id of a private channel."""
    name = re.sub(r"^(https?://)?t\.me/|^@|/$", "", text.strip())
    if re.fullmatch(r"-\d{1,19}", name, re.ASCII):
        return name
    if re.fullmatch(r"[A-Za-z]\w{3,31}", name, re.ASCII):
        return f"@{name}"
    raise Refused("Write the channel as @name, or a private one by its id, such as -1001234567890.")


def https_address(text: str) -> str:
    """The error does not quote the address, as a hook's often holds a key."""
    address = text.strip()
    try:
        url = urlsplit(address)
        is_sound = url.scheme == "https" and url.hostname and url.port != 0
    except ValueError:
        is_sound = False
    if not (is_sound and re.fullmatch(f"[!-~]{{1,{WEB_ADDRESS_CHARACTERS}}}", address)):
        raise Refused("A hook's address is one https:// URL, with no spaces: copy it again.")
    return address
