"""Getting into a repository with nobody at a terminal."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager

from hq_core.base.errors import HQError, Refused
from hq_core.base.settings import Settings
from hq_core.model.forges import Hosting
from hq_core.records.delivery.addresses import is_ssh
from workers.base.forge_tokens import token_for
from workers.base.git_address import address_of
from workers.forges.connect import FORGES, recognise

# How servers say that they want other credentials. Most hide a private repository as not found.
DENIED = re.compile(
    r"could not read (username|password)|authentication failed|permission|denied|read.only"
    r"|host key verification failed|error: 40[13]|repository not found|not authori[sz]ed",
    re.IGNORECASE,
)


class NeedsAccess(Refused):
    """A token or a deploy key may mend it."""


class Unreachable(Refused):
    """Its text is what git said."""


@contextmanager
def noticing_denials() -> Iterator[None]:
    try:
        yield
    except NeedsAccess:
        raise
    except HQError as failure:
        said = re.match(r"(?:Could not reach|HQ cannot push to) \S+ \((.*)\): ", str(failure))
        if not said:
            raise
        if DENIED.search(said[1]):
            raise NeedsAccess(f"({said[1]})") from None
        raise Unreachable(said[1]) from None


def find_hosting(settings: Settings, location: str) -> Hosting | None:
    """The forge behind an address, once its token is seen to work. None is plain git."""
    if not ((address := address_of(location)) and (kind := recognise(address))):
        return None
    if not (token := token_for(settings, address)):
        if is_ssh(location):  # A deploy key opens no pull request.
            return None
        raise NeedsAccess(FORGES[kind].token_advice.format(site=address.site))
    try:
        with closing(FORGES[kind](address, token)) as forge:
            forge.require_rights()
    except Refused as refusal:
        if is_ssh(location):
            return None
        raise NeedsAccess(str(refusal)) from None
    return Hosting(kind=kind, site=address.site, repository=address.repository, bots=[])
