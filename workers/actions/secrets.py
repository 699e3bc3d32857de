"""Keeping secrets out of what a command prints."""

import base64
import json
import os
import re
from collections.abc import Iterable
from urllib.parse import quote, quote_plus, unquote

from pydantic import SecretStr

from hq_core.base.proxy import proxy_variables
from hq_core.base.settings import Settings
from hq_core.base.storage.named_secrets import (
    FORGE_PREFIX,
    OWNERS_PREFIX,
    in_vault,
    name_of,
    on_this_host,
)

BLANK = b"[secret]"
# A shorter piece of a secret is too likely to be an ordinary word of the output.
SHORTEST_PIECE = 8

_PASSWORD = re.compile(r"://[^/:@\s]*:([^/\s]+)@|\bpassword\s*=\s*(?:'([^']+)'|([^\s&]+))")


def known_secrets(settings: Settings) -> dict[str, str]:
    """The owner's secrets and forge tokens that this host can read, by name."""
    return {
        name_of(setting): value
        for setting, value in (in_vault(settings) | on_this_host(settings)).items()
        if value and setting.startswith((OWNERS_PREFIX, FORGE_PREFIX))
    }


def own_credentials(settings: Settings) -> list[str]:
    """HQ's own keys, and the proxy's login."""
    keys = [value.get_secret_value() for _, value in settings if isinstance(value, SecretStr)]
    return keys + [address for address in proxy_variables(os.environ).values() if "@" in address]


def redact(output: bytes, secrets: Iterable[str]) -> bytes:
    """Blanks each secret, also as programs commonly echo it.

    That is: escaped, encoded, one line of it, or a URL's password.
    """
    forms = {form for secret in secrets for form in _forms(secret) if form}
    for form in sorted(forms, key=len, reverse=True):
        output = output.replace(form, BLANK)
    return output


def _forms(secret: str) -> Iterable[bytes]:
    passwords = ["".join(groups) for groups in _PASSWORD.findall(secret)]
    # A shell's `echo` rewrites what follows a backslash.
    lines = re.split(r"\n|\\.", secret)
    pieces = [*passwords, *map(unquote, passwords), *map(str.strip, lines)]
    for text in (secret, *(piece for piece in pieces if len(piece) >= SHORTEST_PIECE)):
        raw = os.fsencode(text)
        yield from (raw, quote(raw, safe="").encode(), quote_plus(raw).encode())
        yield json.dumps(text)[1:-1].encode()
        yield text.replace('"', '""').encode(errors="replace")
        if len(raw) >= SHORTEST_PIECE:
            yield from _base64_forms(raw)


def _base64_forms(raw: bytes) -> Iterable[bytes]:
    """Inside longer encoded text, such as a Basic header, it can start at any of three offsets."""
    yield base64.b64encode(raw)
    for skipped in range(3):
        whole_groups = (len(raw) - skipped) // 3 * 3
        yield base64.b64encode(raw[skipped : skipped + whole_groups])
