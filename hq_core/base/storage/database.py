"""Transactions. One use case is one `write()`, and writes take turns."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

import psycopg
from psycopg.errors import InsufficientPrivilege, InvalidSchemaName, ReadOnlySqlTransaction
from sqlalchemy import DateTime, bindparam, create_engine, text
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

from hq_core.base.errors import Refused, Unavailable
from hq_core.base.storage.locks import WRITE_LOCK
from hq_core.base.storage.outages import is_outage, is_past_a_limit

CHANGED = "hq_changed"
# Building a statement can cost more than running it. With this for the time, it is built once.
NOW = bindparam("now", type_=DateTime(timezone=True))

_BEGIN = text("SELECT clock_timestamp()")
_BEGIN_READ = text("SELECT clock_timestamp(), set_config('transaction_read_only', 'on', true)")
# A frozen process must not keep a lock, so Postgres ends a write that stands idle.
_END_IF_IDLE = "SELECT set_config('idle_in_transaction_session_timeout', '8s', true)"
_LOCK = f"{_END_IF_IDLE}, pg_advisory_xact_lock(:lock), clock_timestamp()"
# A notification leaves only on commit, so it can ride with the first statement.
_BEGIN_WRITE = {False: text(_LOCK), True: text(f"{_LOCK}, pg_notify('{CHANGED}', '')")}
_NOTIFY = text("SELECT pg_notify(:c, :p)")


class Tx(Session):
    """One transaction. Rules read the time from `now`, never from a clock."""

    now: datetime

    @property
    def at(self) -> dict[str, datetime]:
        """The parameters of a statement that holds `NOW`."""
        return {"now": self.now}

    def notify(self, channel: str, payload: str = "") -> None:
        """Wakes the channel's listeners when this transaction commits."""
        self.execute(_NOTIFY, {"c": channel, "p": payload})

    def end_if_idle(self) -> None:
        """For a `write_unlocked()` that locks a row which a write may need."""
        self.execute(text(_END_IF_IDLE))


class Database:
    """Time comes from Postgres, so hosts need not agree on it. A test passes its own `clock`."""

    def __init__(self, url: str, clock: Callable[[], datetime] | None = None) -> None:
        self.url = url
        self._clock = clock
        self.engine = create_engine(
            "postgresql+psycopg://", creator=self.connect, pool_size=3, pool_pre_ping=True
        )

    def connect(self) -> psycopg.Connection:
        # The time-outs make a cut network an error within seconds, not a hang.
        return psycopg.connect(
            self.url, connect_timeout=5, tcp_user_timeout=8000, keepalives_idle=5,
            keepalives_interval=2,
        )  # fmt: skip

    @contextmanager
    def write(self, *, wake: bool = True, lock: int = WRITE_LOCK) -> Iterator[Tx]:
        """Holds the one write lock, so a rule can read, decide and write with no race.

        The dispatcher is woken on commit, unless `wake` is off.
        """
        with self._transaction() as tx:
            self._set_time(tx, tx.execute(_BEGIN_WRITE[wake], {"lock": lock}).one()[2])
            yield tx

    @contextmanager
    def read(self) -> Iterator[Tx]:
        """Takes no lock. Postgres refuses any write in it."""
        with self._transaction() as tx:
            self._set_time(tx, tx.execute(_BEGIN_READ).one()[0])
            try:
                yield tx
                tx.flush()
            except DBAPIError as failure:
                # Anywhere else this error means a standby server, and so passes for an outage.
                if isinstance(failure.orig, ReadOnlySqlTransaction):
                    raise RuntimeError("A read() tried to write.") from failure
                raise

    @contextmanager
    def write_unlocked(self) -> Iterator[Tx]:
        """For writes that need no rule: a heartbeat, a blob, a message, the search index."""
        with self._transaction() as tx:
            self._set_time(tx, tx.execute(_BEGIN).scalar_one())
            yield tx

    def _set_time(self, tx: Tx, server_time: datetime) -> None:
        tx.now = self._clock() if self._clock else server_time.astimezone(UTC)

    @contextmanager
    def _transaction(self) -> Iterator[Tx]:
        try:
            with Tx(self.engine, expire_on_commit=False) as tx, tx.begin():
                yield tx
        except DBAPIError as failure:
            if is_outage(failure):
                raise unreachable(failure.orig or failure) from failure
            if is_past_a_limit(failure):
                cause = _first_line(failure.orig or failure)
                raise Refused(f"That is too large for Postgres ({cause}): shorten it.") from failure
            if lacks_rights(failure):
                cause = _first_line(failure.orig or failure)
                raise Refused(
                    f"The Postgres user in HQ_DATABASE_URL lacks rights ({cause}): "
                    "make it the owner of the database, its schema public and HQ's tables."
                ) from failure
            raise


def lacks_rights(failure: DBAPIError) -> bool:
    """Postgres hides a schema that the user may not use, and then finds none to create in."""
    return isinstance(failure.orig, InsufficientPrivilege | InvalidSchemaName)


def unreachable(failure: BaseException) -> Unavailable:
    cause = _first_line(failure)
    return Unavailable(f"Postgres failed ({cause}): check that it runs, and HQ_DATABASE_URL.")


def _first_line(failure: BaseException) -> str:
    return str(failure).strip().partition("\n")[0]
