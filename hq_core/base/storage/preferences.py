"""Single values for the whole installation, each with its stored name and its type."""

from datetime import datetime
from typing import Any, Generic, TypedDict, TypeVar

from sqlalchemy import bindparam, event, select
from sqlalchemy.dialects.postgresql import insert

from hq_core.base.storage.database import Tx
from hq_core.base.storage.tables import Preference

T = TypeVar("T")

_VALUE = select(Preference.value).filter_by(name=bindparam("name"))
_NEW = insert(Preference)
_SET = _NEW.on_conflict_do_update(index_elements=["name"], set_={"value": _NEW.excluded.value})


class Key(Generic[T]):
    def __init__(self, name: str) -> None:
        self.name = name

    def get(self, tx: Tx) -> T | None:
        """Read once a transaction, as each phrase asks for the language."""
        known: dict[str, T | None] = tx.info.setdefault(Preference, {})
        if self.name not in known:
            known[self.name] = tx.connection().scalar(_VALUE, {"name": self.name})
        return known[self.name]

    def set(self, tx: Tx, value: T | None) -> None:
        tx.connection().execute(_SET, {"name": self.name, "value": value})
        _forget(tx)


class TimeKey:
    def __init__(self, name: str) -> None:
        self._text = Key[str](name)

    def get(self, tx: Tx) -> datetime | None:
        text = self._text.get(tx)
        return datetime.fromisoformat(text) if text else None

    def set(self, tx: Tx, value: datetime) -> None:
        self._text.set(tx, value.isoformat())


class Pairing(TypedDict):
    code: str
    until: str


class ChangeRequest(TypedDict):
    task: int
    topic: int | None
    until: str


class Takeover(TypedDict):
    folder: str
    base: str


OWNER = Key[int]("owner")
PAIRING = Key[Pairing]("pairing")
LANGUAGE = Key[str]("language")
CLIENT_LANGUAGE = Key[str]("client_language")
TIME_ZONE = Key[str]("time_zone")
QUIET_HOURS = Key[str]("quiet_hours")
DIGEST_AT = Key[str]("digest_at")
DIGEST_MADE_AT = TimeKey("digest_made_at")
CURRENT_GOAL = Key[int]("current_goal")
TO_CHANGE = Key[ChangeRequest]("to_change")
# The chat and the address for which Telegram was given the Mini App's button.
MENU_BUTTON = Key[str]("menu_button")
CARDS_EVENT = Key[int]("cards_event")
AWAITS_FIRST_SURFACE = Key[bool]("awaits_first_surface")
AWAITS_CITY = Key[bool]("awaits_city")
LISTENED_AT = TimeKey("listened_at")
FILE_FAULT_AT = TimeKey("file_fault_at")
PULSE = TimeKey("pulse")
RELEASE = Key[str]("release")
SHIPPED_BRIEFS = Key[dict[str, dict[str, Any]]]("shipped_briefs")
BACKUP_DUE = TimeKey("backup_due")
BACKUP_FAILING = Key[str]("backup_failing")
# A restore leaves this until its second half is done.
RESTORE = Key[dict[str, Any]]("restore")
# In a trial nobody reads what lands, so no commit but this one counts as the owner's.
ONLY_TRUSTED_COMMIT = Key[str]("only_trusted_commit")
CHATGPT_HOST_ID = Key[str]("chatgpt_host_id")
CHATGPT_CLIENT_ID = Key[str]("chatgpt_client_id")
# This is set while the last sign-in withheld the plan, so that the next one asks again.
CHATGPT_DECLINED = Key[bool]("chatgpt_declined")


def taken(task_name: str) -> Key[Takeover]:
    return Key(f"taken {task_name}")


def low_disk_at(host_name: str) -> TimeKey:
    return TimeKey(f"low disk on {host_name}")


@event.listens_for(Tx, "after_soft_rollback")
def _forget(tx: Tx, _: object = None) -> None:
    tx.info.pop(Preference, None)
