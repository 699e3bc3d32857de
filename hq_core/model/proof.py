from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey, Index, UniqueConstraint, text
from sqlalchemy.orm import Mapped, mapped_column

from hq_core.base.storage.base import Base, EnumText, Id


class Laid(StrEnum):
    NEW_TESTS = "new tests"  # the change's, over the base
    OLD_TESTS = "old tests"  # the base's, with what its checks run on, over the change


class ProofRun(Base):
    """One more run of the checks, on one side's code and the other side's tests."""

    __tablename__ = "proof_runs"
    id: Mapped[Id]
    submission_id: Mapped[int] = mapped_column(ForeignKey("submissions.id"))
    laid: Mapped[Laid] = mapped_column(EnumText(Laid))
    failures: Mapped[int] = mapped_column(default=0)  # of its jobs
    started_at: Mapped[datetime | None]
    ended_at: Mapped[datetime | None]
    result: Mapped[dict[str, Any]] = mapped_column(default=dict)  # see `RunResult`

    __table_args__ = (
        UniqueConstraint("submission_id", "laid"),
        Index("proof_runs_pending", "id", postgresql_where=text("ended_at IS NULL")),
    )
