"""Secrets in Postgres. They are encrypted, so a backup or a look at the table reveals none."""

import base64
import hashlib
import secrets
from typing import TYPE_CHECKING

from sqlalchemy import delete, select

from hq_core.base.errors import Refused
from hq_core.base.settings import Settings
from hq_core.base.settings_file import store_setting, stored_settings
from hq_core.base.storage.database import Tx
from hq_core.base.storage.tables import Secret

if TYPE_CHECKING:
    from cryptography.fernet import Fernet

VAULT_KEY = "HQ_VAULT_KEY"


def vault_key(settings: Settings) -> str:
    """Also finds a key that was generated after this process started."""
    return settings.vault_key.get_secret_value() or stored_settings(settings).get(VAULT_KEY) or ""


def store_encrypted(tx: Tx, settings: Settings, name: str, value: str) -> None:
    if not vault_key(settings):
        store_setting(settings, VAULT_KEY, secrets.token_urlsafe(32))
    tx.merge(Secret(name=name, sealed=_cipher(settings).encrypt(value.encode())))


def read_secret(tx: Tx, settings: Settings, name: str, *, lock: bool = False) -> str | None:
    """With `lock`, whoever else asks for the lock or writes the secret waits for `tx` to end."""
    from cryptography.fernet import InvalidToken

    stored = select(Secret.sealed).filter_by(name=name)
    if (sealed := tx.scalar(stored.with_for_update() if lock else stored)) is None:
        return None
    try:
        return _cipher(settings).decrypt(sealed).decode()
    except InvalidToken:
        raise Refused(
            f"The {name} was saved with another {VAULT_KEY}: give this host that key."
        ) from None


def forget_secret(tx: Tx, name: str) -> None:
    tx.execute(delete(Secret).filter_by(name=name))


def _cipher(settings: Settings) -> "Fernet":
    from cryptography.fernet import Fernet

    return Fernet(base64.urlsafe_b64encode(hashlib.sha256(vault_key(settings).encode()).digest()))
