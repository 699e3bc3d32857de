"""A repository's open issues, for moving in."""

from contextlib import closing
from dataclasses import dataclass
from datetime import datetime

from hq_core.base.errors import Refused
from hq_core.base.settings import Settings
from hq_core.model.forges import Hosting
from workers.base.forge_tokens import setting_names, token_for
from workers.base.git_address import Address, address_of, without_token
from workers.base.git_command import redacted
from workers.forges.api import Declined
from workers.forges.connect import FORGES, recognise
from workers.forges.forge import Forge
from workers.forges.replies import IssueReply


@dataclass(frozen=True)
class IssueComment:
    id: int
    author: str
    body: str
    created_at: datetime


@dataclass(frozen=True)
class Issue:
    number: int
    title: str
    body: str
    labels: list[str]
    address: str
    author: str
    created_at: datetime
    comments: list[IssueComment]


def open_issues(settings: Settings, source: str | Hosting) -> list[Issue]:
    """The open issues, oldest first.

    `source` is a repository's address, or a surface's `Hosting`. A public repository needs no
    token.
    """
    token = ""
    if isinstance(source, Hosting):
        address, kind = Address(source.site, source.repository), source.kind
    else:
        location, token = without_token(source)
        found = address_of(location.rstrip("/").removesuffix("/issues"))
        if not (found and (recognised := recognise(found))):
            raise Refused(
                f"{redacted(source)} is no repository on GitHub or Gitea: check the address."
            )
        address, kind = found, recognised
    with closing(FORGES[kind](address, token or token_for(settings, address))) as forge:
        try:
            listed = forge.api.pages(f"{forge.root}/issues", state="open")
        except Declined as declined:
            raise Refused(
                f"HQ cannot read the issues of {address.repository} ({declined.said}): check the "
                f"address, and for a private repository set {setting_names(address)[1]}."
            ) from None
        replies = {raw["number"]: IssueReply(**raw) for raw in listed}
        return [_issue(forge, r) for _, r in sorted(replies.items()) if r.pull_request is None]


def _issue(forge: Forge, reply: IssueReply) -> Issue:
    comments = forge.comments(reply.number) if reply.comments else []
    return Issue(
        number=reply.number,
        title=reply.title,
        body=reply.body or "",
        labels=[each if isinstance(each, str) else each.name for each in reply.labels or ()],
        address=reply.html_url,
        author=reply.author,
        created_at=reply.created_at,
        comments=[IssueComment(c.id, c.author, c.body or "", c.created_at) for c in comments],
    )
