from typing import Any

from hq_core.storage.database import Tx
from hq_core.storage.tables import Preference


def preference(tx: Tx, name: str, default: Any = None) -> Any:
    row = tx.get(Preference, name)
    return default if row is None or row.value is None else row.value


def set_preference(tx: Tx, name: str, value: Any) -> None:
    tx.merge(Preference(name=name, value=value))
