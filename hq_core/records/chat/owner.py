"""Who the owner is, when the settings do not say."""

import secrets
from datetime import datetime

from hq_core.base.limits import PAIRING_TIME
from hq_core.base.storage import preferences
from hq_core.base.storage.database import Tx


def paired_owner(tx: Tx) -> int | None:
    return preferences.OWNER.get(tx)


def pairing_code(tx: Tx) -> str | None:
    """Makes a new pairing code, which voids the last. Returns None once an owner is paired."""
    if paired_owner(tx) is not None:
        return None
    code = secrets.token_urlsafe(18)
    preferences.PAIRING.set(tx, {"code": code, "until": (tx.now + PAIRING_TIME).isoformat()})
    return code


def pair(tx: Tx, code: str, telegram_id: int) -> bool:
    offer = preferences.PAIRING.get(tx)
    if not offer or datetime.fromisoformat(offer["until"]) < tx.now:
        return False
    if not secrets.compare_digest(code.encode(errors="replace"), offer["code"].encode()):
        return False
    preferences.PAIRING.set(tx, None)
    preferences.OWNER.set(tx, telegram_id)
    return True
