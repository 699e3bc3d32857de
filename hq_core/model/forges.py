from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey, Index, text
from sqlalchemy.orm import Mapped, mapped_column

from hq_core.base.storage.base import Base, Id


class Kind(StrEnum):
    GITHUB = "github"
    GITEA = "gitea"


class Hosting(Base):
    """The forge that a surface lives on. Its token is kept as a secret."""

    __tablename__ = "hostings"
    surface_id: Mapped[int] = mapped_column(
        ForeignKey("surfaces.id", ondelete="CASCADE"), primary_key=True
    )
    kind: Mapped[Kind]
    site: Mapped[str]  # https://github.com
    repository: Mapped[str]  # owner/name
    bots: Mapped[list[str]] = mapped_column(default=list)  # heard like people who can write
    has_ci: Mapped[bool] = mapped_column(default=False)


class OnDefaultBranch(Base):
    """A surface on its default branch, which it follows if that is renamed."""

    __tablename__ = "on_default_branch"
    surface_id: Mapped[int] = mapped_column(
        ForeignKey("surfaces.id", ondelete="CASCADE"), primary_key=True
    )


class Standing(StrEnum):
    OPEN = "open"  # or about to be
    CLOSING = "closing"  # HQ has no more use for it
    REJECTED = "rejected"  # someone closed it, and the owner has yet to say what follows
    CLOSED = "closed"
    MERGED = "merged"


class PullRequest(Base):
    __tablename__ = "pull_requests"
    id: Mapped[Id]
    task_id: Mapped[int] = mapped_column(ForeignKey("tasks.id"), index=True)
    surface_id: Mapped[int] = mapped_column(ForeignKey("surfaces.id"))
    undoes: Mapped[int | None] = mapped_column(ForeignKey("operations.id"))  # a merge
    branch: Mapped[str] = mapped_column(unique=True)
    standing: Mapped[Standing]
    number: Mapped[int | None]
    url: Mapped[str] = mapped_column(default="")

    snapshot_id: Mapped[int | None] = mapped_column(ForeignKey("snapshots.id"))  # what it offers
    head: Mapped[str] = mapped_column(default="")  # where HQ left the branch; then the merge
    pushing: Mapped[str] = mapped_column(default="")  # noted first, in case the reply is lost
    theirs: Mapped[str] = mapped_column(default="")  # the last commit that a person put there
    clean_on: Mapped[str] = mapped_column(default="")  # the last base that it did not conflict with
    head_at: Mapped[datetime]

    # Each piece of news that was dealt with, and whether its author has a say.
    heard: Mapped[dict[str, Any]] = mapped_column(default=dict)
    stirred_at: Mapped[datetime]
    poll_at: Mapped[datetime | None]
    failures: Mapped[int] = mapped_column(default=0)
    base_branch: Mapped[str | None]  # what it goes into, if not the surface's base

    __table_args__ = (
        Index("pull_requests_watched", "poll_at", postgresql_where=text("poll_at IS NOT NULL")),
    )
