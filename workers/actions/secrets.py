"""The owner's secrets: `HQ_SECRET_*` in the environment, then in `hq.env`. Never in Postgres."""

import base64
import json
import os
import re
from collections.abc import Iterable, Mapping
from urllib.parse import quote, quote_plus, unquote

from pydantic import SecretStr

from hq_core.base.errors import Refused
from hq_core.base.limits import SECRET_CHARACTERS
from hq_core.base.settings import SETTINGS_FILE, Settings
from hq_core.base.settings_file import forget_setting, store_setting, stored_settings

PREFIX = "HQ_SECRET_"
BLANK = b"[secret]"
# A shorter piece of a secret is too likely to be an ordinary word of the output.
SHORTEST_PIECE = 8

_PASSWORD = re.compile(r"://[^/:@\s]*:([^/\s]+)@|\bpassword\s*=\s*(?:'([^']+)'|([^\s&]+))")


def secret_name(name: str) -> str:
    if not re.fullmatch(r"[A-Z][A-Z0-9_]{0,79}", name):
        # The error does not quote the name, as a value may have been typed in its place.
        raise Refused("A secret's name is capital letters, digits and _, such as SALES_URL.")
    return name.removeprefix(PREFIX)


def known_secrets(settings: Settings) -> dict[str, str]:
    return {
        name.removeprefix(PREFIX): value
        for name, value in (*stored_settings(settings).items(), *os.environ.items())
        if name.startswith(PREFIX) and value
    }


def store_secret(settings: Settings, name: str, value: str) -> None:
    if not value or "\0" in value or len(value) > SECRET_CHARACTERS:
        raise Refused(f"A secret is text of 1 to {SECRET_CHARACTERS:,} characters.")
    store_setting(settings, PREFIX + secret_name(name), value)


def forget_secret(settings: Settings, name: str) -> None:
    if (key := PREFIX + secret_name(name)) not in stored_settings(settings):
        raise Refused(f"{settings.home / SETTINGS_FILE} has no {key}: see `hq secret list`.")
    forget_setting(settings, key)


def variables_for(wanted: Mapping[str, str], known: Mapping[str, str]) -> dict[str, str]:
    for name in wanted.values():
        if name not in known:
            raise Refused(
                f"The secret {name} is not set on this machine: "
                f"the owner sets it with `hq secret set {name}`."
            )
    return {variable: known[name] for variable, name in wanted.items()}


def own_credentials(settings: Settings) -> list[str]:
    return [value.get_secret_value() for _, value in settings if isinstance(value, SecretStr)]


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
