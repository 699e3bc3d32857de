"""An address that a model or a site gave, in the one form that is judged, shown and sent."""

import re
from dataclasses import dataclass
from ipaddress import ip_address

from hq_core.base.errors import Refused
from hq_core.base.host_names import label
from hq_core.base.limits import WEB_ADDRESS_CHARACTERS
from hq_core.base.plain_text import one_line
from workers.network.egress import HOST


@dataclass(frozen=True)
class Address:
    url: str  # in ASCII, so that no letter can pass for another
    host: str
    port: int

    @property
    def site(self) -> str:
        return label(self.host, self.port)

    @property
    def with_ports(self) -> frozenset[str]:
        """The site as a `Reach` lists it, where a bare name would open every port."""
        ports = (80, 443) if self.port in (80, 443) else (self.port,)
        return frozenset(f"{label(self.host, 443)}:{port}" for port in ports)

    @property
    def is_private(self) -> bool:
        """By its spelling alone: looking a name up would already carry it out."""
        try:
            return not ip_address(self.host).is_global
        except ValueError:
            return self.host == "localhost"


def parse_address(given: str) -> Address:
    import httpx

    text = given.strip().removeprefix("<").removesuffix(">")
    try:
        has_scheme = re.match(r"[a-z][a-z0-9+-]*:(?!\d)", text, re.I)
        url = httpx.URL(text if has_scheme else f"https://{text}").copy_with(fragment=None)
        host = url.raw_host.decode().removesuffix(".")
        is_sound = HOST.fullmatch(host) and (url.port is None or 0 < url.port < 65536)
    except (httpx.InvalidURL, ValueError):
        is_sound = False
    if not is_sound or url.scheme not in ("http", "https"):
        raise Refused(f"{one_line(given, 100)!r} is no web address: give one with http or https.")
    if url.userinfo:
        raise Refused("An address may hold no login or password: leave out the part before @.")
    if len(str(url)) > WEB_ADDRESS_CHARACTERS:
        raise Refused(f"The address is over {WEB_ADDRESS_CHARACTERS:,} characters: shorten it.")
    return Address(str(url), host, url.port or (443 if url.scheme == "https" else 80))
