from hq_core.base.storage.base import Base

SCHEMA = Base.metadata
