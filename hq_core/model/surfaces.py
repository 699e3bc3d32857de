from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from hq_core.base.storage.base import Base, Id


class Errand(StrEnum):
    ADD = "add"
    NEW = "new"
    CHECK = "check"  # run the recipe on the base
    PROPOSE = "propose"  # try a new project's first recipe, and offer it
    VERSIONS = "versions"  # see whether the project now asks for other toolchain versions
    PUBLISH = "publish"
    ARCHIVE = "archive"


class SurfaceRequest(Base):
    """Slow work on a surface that a job does for the chat. It is deleted when that ends."""

    __tablename__ = "surface_requests"
    id: Mapped[Id]
    goal_id: Mapped[int] = mapped_column(ForeignKey("goals.id"))
    message_id: Mapped[int | None] = mapped_column(ForeignKey("outbox.id"))  # shows its progress
    wish: Mapped[dict[str, Any]]
    deaths: Mapped[int] = mapped_column(default=0)


class KeptCommit(Base):
    """One move of the branch of a repository that HQ keeps. Its packs hold what was new."""

    __tablename__ = "kept_commits"
    id: Mapped[Id]
    surface_id: Mapped[int] = mapped_column(
        ForeignKey("surfaces.id", ondelete="CASCADE"), index=True
    )
    commit: Mapped[str]
    packs: Mapped[list[Any]]


class RecipeDraft(Base):
    """The recipe that a task's role last tried, and what HQ saw of it."""

    __tablename__ = "recipe_drafts"
    task_id: Mapped[int] = mapped_column(ForeignKey("tasks.id"), primary_key=True)
    is_repair: Mapped[bool]  # the recipe is all that the task is for
    failure: Mapped[str] = mapped_column(default="")  # of `setup`, when the repair began
    changes: Mapped[dict[str, Any]] = mapped_column(default=dict)
    outcomes: Mapped[list[Any]] = mapped_column(default=list)
