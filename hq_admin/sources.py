"""What the terminal gives a source: its settings, a webhook's secret, an event's text and files."""

import json
import secrets
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hq_core.base.errors import Refused
from hq_core.base.limits import EVENT_CHARACTERS, EVENT_FILE_BYTES
from hq_core.base.plain_text import one_line
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Tx
from hq_core.base.storage.named_secrets import is_kept, keep_secret, on_this_host, setting_of
from hq_core.records.sources.webhook import hook_path, hook_secret


def typed_settings(pairs: Sequence[str]) -> dict[str, Any]:
    """A value that starts with { is a JSON object."""
    settings: dict[str, Any] = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals:
            raise Refused(f"{one_line(pair, 40)!r} is no setting: write it as FIELD=VALUE.")
        try:
            settings[name.replace("-", "_")] = json.loads(value) if value[:1] == "{" else value
        except ValueError as fault:
            raise Refused(f"{name} is not JSON ({fault}): correct it.") from None
    return settings


def hook_instructions(tx: Tx, settings: Settings, name: str) -> str:
    """Makes the secret, unless the owner has set one."""
    address = settings.public_url or f"http://localhost:{settings.dashboard_port}"
    lines = [f"Its address is {address}{hook_path(name)}"]
    secret = hook_secret(name)
    if is_kept(tx, setting := setting_of(secret)) or setting in on_this_host(settings):
        lines.append(f"Its secret is the one that you set as {secret}.")
    else:
        keep_secret(tx, settings, setting, value := secrets.token_hex(24))
        lines.append(f"Its secret, which is shown only now, is {value}")
        lines.append(f"If the sender makes the secret, as Sentry does: `hq secret set {secret}`.")
    if not settings.public_url:
        lines.append("For a sender on another machine, set HQ_PUBLIC_URL.")
    return "\n".join(lines)


def event_text(words: Sequence[str]) -> str:
    text = " ".join(words)
    if text == "-":
        content = sys.stdin.buffer.read(4 * EVENT_CHARACTERS + 4)
        is_wide = content.startswith((b"\xff\xfe", b"\xfe\xff"))
        text = content.decode("utf-16" if is_wide else "utf-8-sig", errors="replace")
    if not text.strip():
        raise Refused("The event is empty: give it a text.")
    if len(text) > EVENT_CHARACTERS:
        raise Refused(f"The text is over {EVENT_CHARACTERS:,} characters: send it with --file.")
    return text.replace("\r\n", "\n")


def event_file(path: Path) -> tuple[str, bytes]:
    """Reads no more than it takes to know that the file is too large."""
    with path.open("rb") as file:
        return path.name, file.read(EVENT_FILE_BYTES + 1)
