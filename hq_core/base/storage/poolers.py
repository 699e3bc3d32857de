"""HQ waits on LISTEN, which needs a session of its own. A transaction pooler shares sessions."""

import secrets
from contextlib import closing

from sqlalchemy import func, select

from hq_core.base.errors import Refused
from hq_core.base.storage.database import Database
from hq_core.base.storage.listener import Listener

ECHO_SECONDS = 5


def refuse_transaction_pooler(db: Database) -> None:
    """A pooler in session mode passes, as it carries notifications."""
    with db.read() as tx:
        driver = tx.connection().connection.driver_connection
        assert driver
        # A pooler makes up the process id that it gives at login.
        if tx.scalar(select(func.pg_backend_pid())) == driver.info.backend_pid:
            return
    with closing(Listener(db, channel := f"hq_echo_{secrets.token_hex(8)}")) as listener:
        with db.write_unlocked() as tx:
            tx.notify(channel)
        if not listener.wait(ECHO_SECONDS):
            raise Refused(
                "HQ_DATABASE_URL leads to a pooler in transaction mode, which drops the "
                "notifications that HQ waits for: give the address of Postgres itself, "
                "or of a pooler in session mode."
            )
