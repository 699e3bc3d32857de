import pytest
from sqlalchemy import func, select

from hq_core.base.storage.locks import WRITE_LOCK
from hq_core.model.goals import Goal


def test_a_read_cannot_write_and_its_connection_can_afterwards(db):
    with pytest.raises(RuntimeError, match="tried to write"), db.read() as tx:
        tx.get_one(Goal, 1).name = "changed"
    with db.write_unlocked() as tx:
        assert tx.get_one(Goal, 1).name != "changed"
        tx.get_one(Goal, 1).name = "changed"
    with db.read() as tx:
        assert tx.get_one(Goal, 1).name == "changed"


def test_an_unlocked_write_leaves_the_write_lock_free(db):
    with db.write_unlocked(), db.write_unlocked() as other:
        assert other.scalar(select(func.pg_try_advisory_xact_lock(WRITE_LOCK)))
