"""Keeping the search index up to date."""

from sqlalchemy import text

from hq_core.base.limits import INDEXED_CHARACTERS
from hq_core.base.storage.database import Tx
from hq_core.model.board import SEARCHED

BATCH = 1_000


def spaced(sql: str) -> str:
    """Postgres would keep `/api/pay` and `pay.conf` whole, and drop what looks like a tag."""
    return f"translate({sql}, '/.-<>@:&~+', '          ')"


def _stems(sql: str) -> str:
    # The `russian` configuration stems words in Latin letters as English.
    return f"strip(to_tsvector('russian', {spaced(f'left({sql}, {INDEXED_CHARACTERS})')}))"


_WHOLE = f"""concat_ws(' ', {", ".join(SEARCHED)}, (
    SELECT string_agg(coalesce(with_links, text), ' ' ORDER BY id) FROM words
    WHERE task_id = tasks.id
), (
    SELECT string_agg(text, ' ' ORDER BY id) FROM comments WHERE task_id = tasks.id
))"""
_INDEX = text(f"""
    WITH taken AS (
        DELETE FROM unindexed
        WHERE id = ANY(ARRAY(SELECT id FROM unindexed ORDER BY id LIMIT {BATCH}))
        RETURNING task_id
    )
    INSERT INTO stems (task_id, goal_id, title, whole)
    SELECT id, goal_id, {_stems("title")}, {_stems(_WHOLE)}
    FROM (SELECT DISTINCT task_id FROM taken) AS changed,
        LATERAL (SELECT * FROM tasks WHERE id = changed.task_id OFFSET 0) AS tasks
    ON CONFLICT (task_id) DO UPDATE
    SET goal_id = excluded.goal_id, title = excluded.title, whole = excluded.whole
""")
_TAKE_TURN = text("SELECT pg_advisory_xact_lock(CAST('stems'::regclass AS int), 0)")
_BEHIND = text("SELECT id FROM unindexed ORDER BY id OFFSET :by LIMIT 1")


def is_behind(tx: Tx, by: int = 0) -> bool:
    return tx.scalar(_BEHIND, {"by": by}) is not None


def index_batch(tx: Tx) -> bool:
    """Indexes one batch, with no write lock. Returns False when there was nothing to do."""
    if not is_behind(tx):
        return False
    tx.execute(_TAKE_TURN)
    tx.execute(_INDEX)
    return True
