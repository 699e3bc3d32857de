from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey, Index, text
from sqlalchemy.orm import Mapped, mapped_column

from hq_core.base.storage.base import Base, Id


class FileSource(StrEnum):
    ATTACHED = "attached"  # by a role, to `submit`
    BEFORE = "before"  # the preview on the base
    AFTER = "after"  # the preview on the change


class ReviewFile(Base):
    """A picture or a report that shows a submission, and is no part of it."""

    __tablename__ = "review_files"
    id: Mapped[Id]
    submission_id: Mapped[int] = mapped_column(ForeignKey("submissions.id"), index=True)
    source: Mapped[FileSource]
    name: Mapped[str]  # A picture from before has the name of its picture from after.
    blob: Mapped[str] = mapped_column(ForeignKey("blobs.digest"))


class Preview(Base):
    """The run of a surface's `preview` for one submission."""

    __tablename__ = "previews"
    submission_id: Mapped[int] = mapped_column(ForeignKey("submissions.id"), primary_key=True)
    command: Mapped[str]
    is_for_details: Mapped[bool]  # so its result goes straight to the owner
    ended_at: Mapped[datetime | None]
    failure: Mapped[str]  # in the owner's language
    output: Mapped[str]

    __table_args__ = (
        Index("previews_under_way", "submission_id", postgresql_where=text("ended_at IS NULL")),
    )
