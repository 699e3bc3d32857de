from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from hq_core.storage.base import Base, Id


class RoleVersion(Base):
    """What the owner has changed in a role. The rest comes from the shipped brief."""

    __tablename__ = "role_versions"
    id: Mapped[Id]
    goal_id: Mapped[int] = mapped_column(ForeignKey("goals.id"))
    name: Mapped[str]
    version: Mapped[int]
    changes: Mapped[dict[str, Any]]
    at: Mapped[datetime]

    __table_args__ = (UniqueConstraint("goal_id", "name", "version"),)
