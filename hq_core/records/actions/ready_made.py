"""The definitions of the ready-made actions, for the command and the proposals alike."""

from collections.abc import Sequence

from sqlalchemy import select

from hq_core.base.errors import Refused
from hq_core.base.mail_addresses import mail_addresses, mail_server, sender_header
from hq_core.base.storage.database import Tx
from hq_core.base.storage.named_secrets import NAME, secret_name
from hq_core.model.actions import Command
from hq_core.model.delivery import Operation
from hq_core.model.forges import Hosting
from hq_core.model.jobs import JobKind
from hq_core.records.actions.definition import Definition
from hq_core.records.actions.outlets import (
    ChannelOutlet,
    CommentOutlet,
    HookOutlet,
    MailOutlet,
    Outlet,
    channel_name,
    https_address,
)
from hq_core.records.delivery.surfaces import find_surface

MAILER = "HQ"  # in the X-Mailer header of its mail


def mail_definition(server: str, sender: str, secret: str, user: str = "") -> Definition:
    sender_header(sender)
    (address,) = mail_addresses(sender)
    outlet = MailOutlet(
        server=mail_server(server, "smtp"),
        sender=sender.strip(),
        user=user or address,
        secret=secret_name(secret),
    )
    about = f"Mail from {address}. To reply to the task's mail give only text; `to` may be a task."
    return _definition(outlet, about, ("text", "to", "subject"), outlet.secret)


def comment_definition(tx: Tx, surface: str) -> Definition:
    about = (
        f"Comment on an issue of {hosting_named(tx, surface).repository}, by default the task's."
    )
    return _definition(CommentOutlet(surface=surface), about, ("text", "issue"))


def channel_definition(chat: str, secret: str = "") -> Definition:
    outlet = ChannelOutlet(chat=channel_name(chat), secret=secret and secret_name(secret))
    about = f"Post plain text to the Telegram channel {outlet.chat}."
    return _definition(outlet, about, ("text",), outlet.secret)


def hook_definition(address: str, secret: str = "", arguments: Sequence[str] = ()) -> Definition:
    """Each of `arguments` is `NAME[=PATTERN]`, and becomes a field of the JSON body."""
    is_hidden = NAME.fullmatch(address)
    outlet = HookOutlet(
        address=secret_name(address) if is_hidden else https_address(address),
        secret=secret and secret_name(secret),
    )
    if "@" in "".join(outlet.address.split("/")[2:3]):
        raise Refused(
            "That address holds a login: keep it in a secret, and give the secret's name."
        )
    return _definition(outlet, "", arguments, outlet.address if is_hidden else "", outlet.secret)


def hosting_named(tx: Tx, surface: str) -> Hosting:
    if hosting := tx.get(Hosting, find_surface(tx, surface).id):
        return hosting
    raise Refused(f"{surface} is not on GitHub or Gitea with a token, so it has no issues.")


def issue_address(hosting: Hosting, number: int | str = "") -> str:
    return f"{hosting.site}/{hosting.repository}/issues/{number}"


def own_senders(tx: Tx) -> set[str]:
    """The addresses from which HQ sends, or once did."""
    senders = tx.scalars(select(Command.definition["outlet"]["sender"].as_string()))
    return {mail_addresses(each)[0].lower() for each in senders if each}


def own_comments(tx: Tx, address: str) -> set[str]:
    """The texts that HQ has begun to post on an issue."""
    values = Operation.arguments["arguments"]
    begun = (Operation.kind == JobKind.ACTION) & Operation.result["begun"].as_boolean()
    texts = select(values["text"].as_string()).where(begun, values["url"].as_string() == address)
    return set(tx.scalars(texts))


def _definition(outlet: Outlet, about: str, arguments: Sequence[str], *secrets: str) -> Definition:
    return Definition(
        words=(),
        outlet=outlet,
        about=about,
        arguments=dict(each.partition("=")[::2] for each in arguments),
        secrets={name: name for name in secrets if name},
    )
