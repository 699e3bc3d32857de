"""Imported once by the process from which the tests' workers are forked."""

import gc

import sqlalchemy.dialects.postgresql.psycopg  # noqa: F401

import tests.conftest
import tests.money.runaways  # noqa: F401
from workers.pool import warm_up

warm_up()
gc.freeze()
