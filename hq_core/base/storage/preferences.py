from typing import Any

from sqlalchemy import bindparam, event, select
from sqlalchemy.dialects.postgresql import insert

from hq_core.base.storage.database import Tx
from hq_core.base.storage.tables import Preference

_VALUE = select(Preference.value).filter_by(name=bindparam("name"))
_NEW = insert(Preference)
_SET = _NEW.on_conflict_do_update(index_elements=["name"], set_={"value": _NEW.excluded.value})


def preference(tx: Tx, name: str, default: Any = None) -> Any:
    """Read once a transaction, as each phrase asks for the language."""
    known = tx.info.setdefault(Preference, {})
    if name not in known:
        known[name] = tx.scalar(_VALUE, {"name": name})
    return default if known[name] is None else known[name]


def set_preference(tx: Tx, name: str, value: Any) -> None:
    tx.connection().execute(_SET, {"name": name, "value": value})
    _forget(tx)


@event.listens_for(Tx, "after_soft_rollback")
def _forget(tx: Tx, _: object = None) -> None:
    tx.info.pop(Preference, None)
