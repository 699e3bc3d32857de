"""Secrets in Postgres. They are encrypted, so a backup or a look at the table reveals none."""

import base64
import hashlib
import secrets
from typing import TYPE_CHECKING

from sqlalchemy import bindparam, delete, select

from hq_core.base.errors import Refused
from hq_core.base.settings import Settings
from hq_core.base.settings_file import store_setting, stored_settings
from hq_core.base.storage.database import Tx
from hq_core.base.storage.tables import Secret

if TYPE_CHECKING:
    from cryptography.fernet import Fernet

VAULT_KEY = "HQ_VAULT_KEY"
_ALL = select(Secret.name, Secret.sealed).order_by(Secret.name)
_NAMED = _ALL.filter_by(name=bindparam("name"))


def vault_key(settings: Settings) -> str:
    """Also finds a key that was generated after this process started."""
    return settings.vault_key.get_secret_value() or stored_settings(settings).get(VAULT_KEY) or ""


def store_encrypted(tx: Tx, settings: Settings, name: str, value: str) -> None:
    if not vault_key(settings):
        try:
            store_setting(settings, VAULT_KEY, secrets.token_urlsafe(32))
        except OSError as failure:
            raise Refused(
                f"Cannot save a new {VAULT_KEY} in {settings.home} ({failure.strerror}): "
                "set that variable to a long random text."
            ) from None
    tx.merge(Secret(name=name, sealed=_cipher(settings).encrypt(value.encode())))


def read_secret(tx: Tx, settings: Settings, name: str, *, lock: bool = False) -> str | None:
    """With `lock`, whoever else asks for the lock or writes the secret waits for `tx` to end."""
    stored = select(Secret.sealed).filter_by(name=name)
    if (sealed := tx.scalar(stored.with_for_update() if lock else stored)) is None:
        return None
    if (value := _opened(settings, sealed)) is None:
        raise Refused(f"The {name} was saved with another {VAULT_KEY}: give this host that key.")
    return value


def open_vault(tx: Tx, settings: Settings, only: str | None = None) -> dict[str, str | None]:
    """A value is None where this host's key does not open it."""
    rows = tx.execute(_NAMED, {"name": only}) if only else tx.execute(_ALL)
    return {name: _opened(settings, sealed) for name, sealed in rows}


def forget_secret(tx: Tx, name: str) -> None:
    tx.execute(delete(Secret).filter_by(name=name))


def _opened(settings: Settings, sealed: bytes) -> str | None:
    from cryptography.fernet import InvalidToken

    try:
        return _cipher(settings).decrypt(sealed).decode()
    except InvalidToken:
        return None


def _cipher(settings: Settings) -> "Fernet":
    from cryptography.fernet import Fernet

    return Fernet(base64.urlsafe_b64encode(hashlib.sha256(vault_key(settings).encode()).digest()))
