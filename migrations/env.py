"""Alembic's entry point. `hq_core.storage.migrate` hands it a connection in a transaction."""

from alembic import context

from hq_core.storage.schema import all_tables

context.configure(connection=context.config.attributes["connection"], target_metadata=all_tables())
context.run_migrations()
