"""Loaded once before the runaways fork, as the pool does for real workers."""

import gc

from sqlalchemy.orm import configure_mappers

import tests.conftest
import tests.money.runaways  # noqa: F401
from hq_core.storage.schema import all_tables
from workers.gateway.model import preload

all_tables()
configure_mappers()
preload()
gc.freeze()
