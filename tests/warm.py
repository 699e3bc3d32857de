"""Imported once by the process from which the tests' workers are forked."""

import asyncio
import gc

import sqlalchemy.dialects.postgresql.psycopg  # noqa: F401

import tests.conftest  # noqa: F401
from hq_core.budgets.providers import Kind
from workers.models.rehearsal import rehearse_kind
from workers.pool import warm_up

warm_up()
asyncio.run(rehearse_kind(Kind.MESSAGES, "claude-sonnet-5-5"))
gc.freeze()
