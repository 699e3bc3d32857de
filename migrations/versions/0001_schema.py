"""The whole schema."""

from alembic import op

from hq_core.storage.schema import all_tables

revision = "0001"
down_revision = None


def upgrade() -> None:
    all_tables().create_all(op.get_bind())
    op.execute("INSERT INTO goals (name) VALUES ('main')")
