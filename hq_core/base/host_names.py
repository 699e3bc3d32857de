"""How a host is written down."""

import re
from collections.abc import Iterable

from hq_core.base.errors import Refused

HOST = re.compile(r"((\*\.)?[a-z0-9_-]+(\.[a-z0-9_-]+)*|\[[0-9a-f:.]+\])(:(?P<port>[0-9]{1,5}))?")


def parse_hosts(hosts: Iterable[str]) -> tuple[str, ...]:
    names = [host.strip().lower().removesuffix(".") for host in hosts]
    for name in names:
        if not (match := HOST.fullmatch(name)) or not 1 <= int(match["port"] or 1) <= 65535:
            raise Refused(
                f"{name!r} is not a host: write it as example.com, example.com:8443 "
                "or *.example.com, with no scheme or path."
            )
    return tuple(dict.fromkeys(names))


def label(host: str, port: int | None) -> str:
    """A host as it is recorded, and as an owner would name it."""
    name = f"[{host}]" if ":" in host else host
    return name if port in (None, 80, 443) else f"{name}:{port}"
