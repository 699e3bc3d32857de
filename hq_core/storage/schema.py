from sqlalchemy import MetaData

from hq_core.storage.base import Base
from hq_core.subjects import subject_modules


def all_tables() -> MetaData:
    subject_modules("tables")
    return Base.metadata
