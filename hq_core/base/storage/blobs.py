"""Files live in Postgres, so that any worker can take any job and one dump is a whole backup."""

import hashlib

from sqlalchemy import select
from sqlalchemy.dialects.postgresql import insert

from hq_core.base.storage.database import Tx
from hq_core.base.storage.tables import Blob


def store_blob(tx: Tx, content: bytes, digest: str = "") -> str:
    """Store a large file in a `write_unlocked()` of its own, before the use case."""
    digest = digest or hashlib.sha256(content).hexdigest()
    if not tx.scalar(select(Blob.digest).filter_by(digest=digest)):
        tx.execute(insert(Blob).values(digest=digest, content=content).on_conflict_do_nothing())
    return digest


def load_blob(tx: Tx, digest: str) -> bytes:
    return tx.get_one(Blob, digest).content
