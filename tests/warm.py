"""Imported once by the process from which the tests' workers are forked."""

import asyncio
import gc

import sqlalchemy.dialects.postgresql.psycopg  # noqa: F401

import tests.conftest
import tests.money.runaways  # noqa: F401
from hq_core.records.budgets.providers import Kind
from workers.models.rehearsal import rehearse_kind
from workers.processes.pool import warm_up
from workers.sandbox.probe import require_sandbox

require_sandbox()
warm_up()
for kind in Kind:
    asyncio.run(rehearse_kind(kind, "claude-sonnet-5-5"))
gc.freeze()
