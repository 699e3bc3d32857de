"""Fetching an address. Each redirect is a new address, which needs a permission of its own."""

from collections.abc import Awaitable, Callable
from pathlib import Path

from pydantic import Base64Bytes, BaseModel

from hq_core.base import limits
from hq_core.base.errors import Refused
from workers.network.reach import Reach, Resolver, resolve
from workers.web.address import Address, parse_address
from workers.web.errand import run_errand

# Takes an address and the one that redirected to it, if any.
Permit = Callable[[Address, Address | None], Awaitable[Reach]]


class Fetched(BaseModel):
    redirect: str = ""
    text: str = ""
    file: Base64Bytes = b""  # the content, if it is more than text


async def fetch(
    address: Address, permit: Permit, scratch: Path, resolver: Resolver = resolve
) -> tuple[Address, Fetched]:
    """With the address at which the redirects ended."""
    first, previous = address, None
    for _ in range(limits.WEB_REDIRECTS + 1):
        reach = await permit(address, previous)
        request = {"url": address.url, "seconds": str(limits.WEB_TIME.total_seconds())}
        fetched = await run_errand(request, Fetched, reach, scratch, resolver)
        if not fetched.redirect:
            return address, fetched
        previous, address = address, parse_address(fetched.redirect)
        if address == previous:
            break
    raise Refused(f"{first.url} redirects without end. It may need cookies or a login.")


def pages_of(text: str) -> list[str]:
    """A page ends with a whole line, unless that would leave it half empty."""
    pages, start, size = [], 0, limits.WEB_PAGE_CHARACTERS
    while len(text) - start > size:
        end = text.rfind("\n", start + size // 2, start + size) + 1 or start + size
        pages.append(text[start:end])
        start = end
    return [*pages, text[start:]]
