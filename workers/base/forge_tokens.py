"""A forge's token is a secret named for its host, so it is never sent to another."""

import os
import re
from urllib.parse import urlsplit

from hq_core.base.errors import Refused
from hq_core.base.settings import Settings
from hq_core.base.storage.named_secrets import (
    FORGE_PREFIX,
    find_secret,
    keep_secret,
    own_transaction,
)
from hq_core.records.delivery.addresses import is_ssh
from workers.base.deploy_keys import ssh_access
from workers.base.git_address import Address, address_of

# `printf` is the shell's own, so the token is in no process's arguments.
HELPER = """!f() { test "$1" != get || printf 'password=%s\\n' "$HQ_GIT_TOKEN"; }; f"""


def setting_names(address: Address) -> tuple[str, str]:
    """The names of the token's settings: for this repository alone, and for its whole host."""
    host = _as_name(urlsplit(address.site).netloc.replace("-", "__"))
    return (
        f"{FORGE_PREFIX}{host}_FOR_{_as_name(address.repository)}",
        f"{FORGE_PREFIX}{host}",
    )


def token_for(settings: Settings, address: Address) -> str:
    for name in setting_names(address):
        if token := (find_secret(settings, name) or "").strip():
            return token
    return ""


def require_token(settings: Settings, address: Address) -> str:
    if token := token_for(settings, address):
        return token
    name = setting_names(address)[1]
    raise Refused(
        f"HQ has no token for {address.site}: send /secret {name} in the chat, "
        "or set that variable."
    )


def save_token(settings: Settings, address: Address, token: str) -> None:
    if os.environ.get(name := setting_names(address)[0], token) != token:
        raise Refused(f"{name} is set in the environment, which comes first: change it there.")
    with own_transaction(settings) as tx:
        keep_secret(tx, settings, name, token)


def git_access(settings: Settings, location: str) -> dict[str, str]:
    """The variables with which git answers that host, and no other, with its token or key."""
    if is_ssh(location):
        return ssh_access(settings, location)
    address = address_of(location) if re.match("(?i)https?://", location) else None
    if not address or not (token := token_for(settings, address)):
        return {}
    url = urlsplit(location)
    scope = f"credential.{url.scheme}://{url.netloc.rpartition('@')[2]}"
    # The empty helper drops the owner's own, which would store the token.
    config = [("helper", ""), ("helper", HELPER), ("username", url.username or "x-access-token")]
    first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    env = {"HQ_GIT_TOKEN": token, "GIT_CONFIG_COUNT": str(first + len(config))}
    for number, (key, value) in enumerate(config, first):
        env |= {f"GIT_CONFIG_KEY_{number}": f"{scope}.{key}", f"GIT_CONFIG_VALUE_{number}": value}
    return env


def _as_name(text: str) -> str:
    return re.sub("[^A-Z0-9_]", "_", text.upper())
