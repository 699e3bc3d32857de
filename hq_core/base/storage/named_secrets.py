"""Secrets by the name of their setting: the environment first, then `hq.env`, then the vault."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import exists, select

from hq_core.base.errors import Refused
from hq_core.base.limits import SECRET_CHARACTERS
from hq_core.base.settings import Settings
from hq_core.base.settings_file import forget_setting, stored_settings
from hq_core.base.storage.base import storable
from hq_core.base.storage.database import Database, Tx
from hq_core.base.storage.tables import Secret
from hq_core.base.storage.vault import VAULT_KEY, forget_secret, open_vault, store_encrypted

OWNERS_PREFIX = "HQ_SECRET_"
FORGE_PREFIX = "HQ_FORGE_TOKEN_"
NAME = re.compile(r"[A-Z][A-Z0-9_]{0,79}|HQ_FORGE_TOKEN_[A-Z0-9_]{1,400}")


def secret_name(name: str) -> str:
    if not NAME.fullmatch(name):
        # The error does not quote the name, as a value may have been typed in its place.
        raise Refused("A secret's name is capital letters, digits and _, such as SALES_URL.")
    return name.removeprefix(OWNERS_PREFIX)


def setting_of(name: str) -> str:
    """`SALES` is `HQ_SECRET_SALES`. A forge's token goes by its setting's whole name."""
    return name if secret_name(name).startswith(FORGE_PREFIX) else OWNERS_PREFIX + secret_name(name)


def name_of(setting: str) -> str:
    return setting.removeprefix(OWNERS_PREFIX)


def on_this_host(settings: Settings) -> dict[str, str]:
    given = (*stored_settings(settings).items(), *os.environ.items())
    return {name: value for name, value in given if value and name.startswith("HQ_")}


def in_vault(settings: Settings, setting: str | None = None) -> dict[str, str | None]:
    """All secrets, or the one. A value is None where this host's key does not open it."""
    if not settings.database_url:
        return {}
    with own_transaction(settings) as tx:
        return open_vault(tx, settings, setting)


def find_secret(settings: Settings, setting: str) -> str | None:
    if value := on_this_host(settings).get(setting):
        return value
    kept = in_vault(settings, setting)
    if setting in kept and kept[setting] is None:
        raise Refused(
            f"The secret {name_of(setting)} was saved with another {VAULT_KEY}: "
            "give this host that key, or set the secret again."
        )
    return kept.get(setting)


def require_secret(settings: Settings, setting: str) -> str:
    if value := find_secret(settings, setting):
        return value
    name = name_of(setting)
    raise Refused(
        f"The secret {name} is not set: the owner sends /secret {name} in the chat, "
        f"or runs `hq secret set {name}`."
    )


def is_kept(tx: Tx, setting: str) -> bool:
    return bool(tx.scalar(select(exists().where(Secret.name == setting))))


def kept_names(tx: Tx) -> list[str]:
    """The secrets in the vault that the owner can set and remove by name."""
    names = map(name_of, tx.scalars(select(Secret.name)))
    return sorted(name for name in names if NAME.fullmatch(name))


def locked_names(tx: Tx, settings: Settings) -> list[str]:
    """The secrets that this host's key does not open, and that nothing here takes the place of."""
    given, kept = on_this_host(settings), open_vault(tx, settings)
    return [name_of(each) for each in kept if kept[each] is None and each not in given]


def keep_secret(tx: Tx, settings: Settings, setting: str, value: str) -> None:
    """An older value in this host's `hq.env` goes, as it would win over the new one."""
    if not value or storable(value) != value or len(value) > SECRET_CHARACTERS:
        raise Refused(f"A secret is text of 1 to {SECRET_CHARACTERS:,} characters.")
    store_encrypted(tx, settings, setting, value)
    tx.flush()
    if setting in stored_settings(settings):
        forget_setting(settings, setting)


def drop_secret(tx: Tx, settings: Settings, setting: str) -> bool:
    """Takes it out of the vault and this host's `hq.env`. Returns whether either had it."""
    was_kept = is_kept(tx, setting)
    forget_secret(tx, setting)
    if in_file := setting in stored_settings(settings):
        forget_setting(settings, setting)
    return was_kept or in_file


@contextmanager
def own_transaction(settings: Settings) -> Iterator[Tx]:
    """It takes no lock and keeps no connection, so it is safe inside a write and before a fork."""
    db = Database(settings.database_url.get_secret_value())
    try:
        with db.write_unlocked() as tx:
            yield tx
    finally:
        db.engine.dispose()
