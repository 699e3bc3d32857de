"""Which site and repository a git address names."""

import re
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

GITHUB = "https://github.com"
GITHUB_HOSTS = ("github.com", "www.github.com", "ssh.github.com")
SCP_LIKE = re.compile(r"(?:[^@/]+@)?(?P<host>[^/:]+):(?!//)(?P<path>.+)")
NAME = re.compile(r"(?!\.+$)[\w.-]+", re.ASCII)
SHORTEST_TOKEN = 30


@dataclass(frozen=True)
class Address:
    site: str
    repository: str  # owner/name; empty if the address has no such shape


def address_of(location: str) -> Address | None:
    """Parses a git address, or returns None for a path.

    The site behind an SSH address is taken to be on HTTPS.
    """
    if location.startswith("/"):
        return None
    scp = SCP_LIKE.fullmatch(location)
    try:
        url = urlsplit(f"ssh://{scp['host']}/{scp['path']}" if scp else location)
    except ValueError:
        return None
    if not url.hostname:
        return None
    parts = [part for part in url.path.rstrip("/").removesuffix(".git").split("/") if part]
    named = len(parts) >= 2 and all(map(NAME.fullmatch, parts[-2:]))
    if url.hostname in GITHUB_HOSTS:
        site = GITHUB
    elif url.scheme in ("http", "https"):
        site = "/".join([f"{url.scheme}://{url.netloc.rpartition('@')[2].lower()}", *parts[:-2]])
    else:
        site = f"https://{url.hostname}"
    return Address(site, "/".join(parts[-2:]) if named else "")


def without_token(location: str) -> tuple[str, str]:
    """The address, and the token or password that was written into it."""
    found = re.fullmatch(r"(?i)(https?://)([^/:]*)(?::([^/]*))?@([^@/]+(?:/.*)?)", location)
    if not found:
        return location, ""
    scheme, user, password, rest = found.groups()
    if len(user) >= SHORTEST_TOKEN and password in (None, "", "x-oauth-basic"):
        return scheme + rest, unquote(user)
    return f"{scheme}{user}{'@' * bool(user)}{rest}", unquote(password or "")
