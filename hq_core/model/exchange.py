from typing import Any

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from hq_core.base.storage.base import Base


class Imported(Base):
    """A record of a list, and the task that it became. Work in two lists has two rows."""

    __tablename__ = "imported"
    goal_id: Mapped[int] = mapped_column(primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)  # see `Record`
    mark: Mapped[str]
    task_id: Mapped[int] = mapped_column(ForeignKey("tasks.id"))
    location: Mapped[str]
    # The comments and edges already imported, so that an edge removed in HQ does not come back.
    taken: Mapped[list[Any]]
    extras: Mapped[dict[str, Any]]
    listed_as: Mapped[str | None]  # its id in the list, in lower case, for search

    __table_args__ = (
        Index("imported_by_listed_id", "listed_as", postgresql_where="listed_as IS NOT NULL"),
    )


class Link(Base):
    """An edge that holds nothing up, such as `related`."""

    __tablename__ = "links"
    task_id: Mapped[int] = mapped_column(ForeignKey("tasks.id"), primary_key=True)
    other_id: Mapped[int] = mapped_column(ForeignKey("tasks.id"), primary_key=True)
    kind: Mapped[str] = mapped_column(primary_key=True)
