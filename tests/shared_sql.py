"""Lets all engines of a test process share their compiled SQL.

Each test has engines of its own. Compiling HQ's statements anew for each would take longer than
most tests do.
"""

from sqlalchemy.dialects import registry
from sqlalchemy.dialects.postgresql.psycopg import PGDialect_psycopg
from sqlalchemy.util import LRUCache

COMPILED = LRUCache(3000)


class SharingDialect(PGDialect_psycopg):
    """A statement's key in the cache holds its dialect, so all of these are equal."""

    supports_statement_cache = True

    def __eq__(self, other):
        return isinstance(other, SharingDialect)

    def __hash__(self):
        return hash(SharingDialect)

    @classmethod
    def engine_created(cls, engine):
        engine.update_execution_options(compiled_cache=COMPILED)


def share_compiled_sql():
    registry.register("postgresql.psycopg", __name__, SharingDialect.__name__)
