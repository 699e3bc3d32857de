"""Alembic's entry point. `hq_core.base.storage.migrate` hands it a connection in a transaction."""

from alembic import context

from hq_core.model.schema import SCHEMA

context.configure(connection=context.config.attributes["connection"], target_metadata=SCHEMA)
context.run_migrations()
