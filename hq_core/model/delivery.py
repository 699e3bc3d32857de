from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import CheckConstraint, ForeignKey, Index, text
from sqlalchemy.orm import Mapped, mapped_column, relationship

from hq_core.base.storage.base import Base, EnumText, Id, guard
from hq_core.model.jobs import JobKind


class History(StrEnum):
    """What becomes of a role's commits when its work lands."""

    SQUASH = "squash"
    KEEP = "keep"


class Surface(Base):
    __tablename__ = "surfaces"
    id: Mapped[Id]
    name: Mapped[str] = mapped_column(unique=True)
    location: Mapped[str]
    branch: Mapped[str]
    about: Mapped[str] = mapped_column(default="")  # helps the producer to choose
    recipe: Mapped[dict[str, Any]]
    # What `setup` reached on the owner's own commits; on an agent's it may reach only these.
    learned_hosts: Mapped[list[str]] = mapped_column(default=list)
    wants_review: Mapped[bool] = mapped_column(default=False)
    preview: Mapped[str] = mapped_column(default="")
    history: Mapped[History] = mapped_column(default=History.SQUASH, server_default=History.SQUASH)
    # Why `setup` failed when it last ran on the base. Empty once it passes.
    setup_failure: Mapped[str] = mapped_column(server_default="")
    # What its roles may fetch without asking. Commands in a sandbox still cannot reach these.
    allowed_sites: Mapped[list[str]] = mapped_column(server_default="{}")
    is_new: Mapped[bool] = mapped_column(server_default="false")  # it began with no files
    # The toolchain versions that its files asked for, and the last commit that HQ has looked at.
    asked_versions: Mapped[dict[str, Any]] = mapped_column(server_default="{}")
    versions_read_at: Mapped[str] = mapped_column(server_default="")

    # This is no column. In a copy that `on_branch` made, it names the surface's real base.
    trunk = ""


class Snapshot(Base):
    """A task's work at one moment. See `Work`."""

    __tablename__ = "snapshots"
    id: Mapped[Id]
    task_id: Mapped[int] = mapped_column(ForeignKey("tasks.id"), index=True)
    author: Mapped[str]
    base: Mapped[str]
    head: Mapped[str]
    tip: Mapped[str]
    at: Mapped[datetime]
    packs: Mapped[list[Any]]  # each with its size, and the blobs that are its pieces
    refs: Mapped[dict[str, Any]]
    findings: Mapped[dict[str, Any]]


class Submission(Base):
    """A freeze point: the exact commit, and the commands that HQ itself ran on it."""

    __tablename__ = "submissions"
    id: Mapped[Id]
    task_id: Mapped[int] = mapped_column(ForeignKey("tasks.id"), index=True)
    snapshot_id: Mapped[int] = mapped_column(ForeignKey("snapshots.id"))
    summary: Mapped[str]
    paths: Mapped[list[str]]
    added: Mapped[int]
    removed: Mapped[int]
    diff: Mapped[str] = mapped_column(deferred=True)
    files: Mapped[dict[str, Any]]  # with no surface: name -> blob
    at: Mapped[datetime]
    checked_at: Mapped[datetime | None]
    outcomes: Mapped[list[Any]] = mapped_column(default=list)
    failed: Mapped[list[str]] = mapped_column(default=list)
    failed_on_base: Mapped[list[str]] = mapped_column(default=list)
    waived: Mapped[list[str]] = mapped_column(default=list)
    # What failed in the first run, if the producer had the checks run once more.
    failed_at_first: Mapped[list[str]] = mapped_column(server_default="{}")
    changed: Mapped[list[Any]] = mapped_column(server_default="[]")  # see `ChangedFile`
    note: Mapped[str] = mapped_column(server_default="")  # for the owner, from whoever accepted

    snapshot: Mapped[Snapshot] = relationship(lazy="joined", innerjoin=True)

    __table_args__ = (
        Index("submissions_unchecked", "id", postgresql_where=text("checked_at IS NULL")),
    )

    @property
    def unwaived(self) -> list[str]:
        """The failed checks that stand in the way of acceptance."""
        return [command for command in self.failed if command not in self.waived]


class Stage(StrEnum):
    ASKED = "asked"  # waits for the owner's tap, a conflict to be settled, or an earlier merge
    WAITING = "waiting"  # for its turn at the target
    PREPARING = "preparing"  # has a controller, and can still be withdrawn
    ACTING = "acting"  # the effect may have happened
    DONE = "done"
    FAILED = "failed"
    UNKNOWN = "unknown"
    WITHDRAWN = "withdrawn"


class Operation(Base):
    """An outward effect. `key` says what it does, so the same command twice is one row."""

    __tablename__ = "operations"
    id: Mapped[Id]
    kind: Mapped[JobKind] = mapped_column(EnumText(JobKind))
    key: Mapped[str]
    target: Mapped[str]  # one operation at a time has a target
    task_id: Mapped[int] = mapped_column(ForeignKey("tasks.id"), index=True)
    surface_id: Mapped[int | None] = mapped_column(ForeignKey("surfaces.id"))
    arguments: Mapped[dict[str, Any]]  # its inputs, which never change: see `Arguments`
    stage: Mapped[Stage]
    asked_by: Mapped[str]
    verifier: Mapped[str | None]
    job_id: Mapped[int | None] = mapped_column(ForeignKey("jobs.id"))  # its controller
    failures: Mapped[int] = mapped_column(default=0)
    not_before: Mapped[datetime | None]
    result: Mapped[dict[str, Any]] = mapped_column(default=dict)
    at: Mapped[datetime]
    settled_at: Mapped[datetime | None]
    deaths: Mapped[int] = mapped_column(server_default="0")  # of its workers
    waits_since: Mapped[datetime | None]  # when it was first postponed
    passed: Mapped[list[str]] = mapped_column(server_default="{}")  # a tree, then its checks
    revert_id: Mapped[int | None] = mapped_column(ForeignKey("snapshots.id"))  # what an undo lands
    base_branch: Mapped[str | None]  # its task's, when it was asked for

    __table_args__ = (
        Index(
            "operations_once",
            "key",
            unique=True,
            postgresql_where=text("stage NOT IN ('failed', 'withdrawn')"),
        ),
        Index(
            "operations_one_controller",
            "target",
            unique=True,
            postgresql_where=text("job_id IS NOT NULL"),
        ),
        Index("operations_unsettled", "id", postgresql_where=text("settled_at IS NULL")),
        CheckConstraint("stage <> 'preparing' OR job_id IS NOT NULL", name="has_controller"),
    )

    @property
    def name(self) -> str:
        return f"OP-{self.id}"


guard(
    """
    CREATE FUNCTION refuse_false_green() RETURNS trigger AS $$
    BEGIN
        IF NOT EXISTS (
            SELECT FROM submissions
            WHERE id = NEW.submission_id AND checked_at IS NOT NULL AND failed <@ waived
        ) THEN RAISE check_violation USING MESSAGE = 'only checked work is accepted';
        END IF;
        RETURN NEW;
    END $$ LANGUAGE plpgsql
    """,
    "CREATE TRIGGER no_false_green BEFORE UPDATE OF state, submission_id ON tasks"
    " FOR EACH ROW WHEN (NEW.state = 'accepted') EXECUTE FUNCTION refuse_false_green()",
)
