from typing import Any

from sqlalchemy import event

from hq_core.storage.database import Tx
from hq_core.storage.tables import Preference


def preference(tx: Tx, name: str, default: Any = None) -> Any:
    """Read once a transaction, as each phrase asks for the language."""
    known = tx.info.setdefault(Preference, {})
    if name not in known:
        row = tx.get(Preference, name)
        known[name] = row and row.value
    return default if known[name] is None else known[name]


def set_preference(tx: Tx, name: str, value: Any) -> None:
    tx.merge(Preference(name=name, value=value))
    _forget(tx)


@event.listens_for(Tx, "after_soft_rollback")
def _forget(tx: Tx, _: object = None) -> None:
    tx.info.pop(Preference, None)
