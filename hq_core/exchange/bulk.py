"""Writing many rows at once, with COPY."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, cast

import psycopg

from hq_core.base.storage.base import storable
from hq_core.base.storage.database import Tx, unreachable

Advance = Callable[[int], None]
STRIDE = 1000


def copy_rows(
    tx: Tx, into: str, rows: Iterable[Sequence[Any]], advance: Advance = lambda _: None
) -> int:
    """`into` is a table with its columns. Returns the number of rows."""
    connection = cast(psycopg.Connection, tx.connection().connection.driver_connection)
    count = 0
    try:
        with connection.cursor() as cursor, cursor.copy(f"COPY {into} FROM STDIN") as copy:
            for count, row in enumerate(rows, 1):
                copy.write_row(row)
                if not count % STRIDE:
                    advance(STRIDE)
    except psycopg.OperationalError as failure:
        raise unreachable(failure) from failure
    advance(count % STRIDE)
    return count


def text(value: str) -> str:
    return value if value.isascii() and "\0" not in value else storable(value)
