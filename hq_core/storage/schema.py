"""All tables: each subject keeps its own in modules whose names end in `tables`."""

from importlib import import_module
from pathlib import Path

from sqlalchemy import MetaData

from hq_core.storage.base import Base


def all_tables() -> MetaData:
    for module in sorted(Path(__file__).parent.parent.glob("*/*tables.py")):
        import_module(f"hq_core.{module.parent.name}.{module.stem}")
    return Base.metadata
