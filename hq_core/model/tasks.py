from datetime import datetime
from enum import StrEnum

from sqlalchemy import CheckConstraint, ForeignKey, Index, func, text
from sqlalchemy.orm import Mapped, column_property, mapped_column

from hq_core.base.storage.base import Base, EnumText, Id, guard
from hq_core.base.storage.locks import WRITE_LOCK

DEFAULT_PRIORITY = 2
RETURNS = 3
PARTS = ("outcome", "boundaries", "sources", "deliverable", "done_when")


class State(StrEnum):
    INBOX = "inbox"
    BACKLOG = "backlog"
    OPEN = "open"
    WORKING = "working"
    REVIEW = "review"
    ACCEPTED = "accepted"
    DONE = "done"
    CANCELLED = "cancelled"


CLOSED = (State.DONE, State.CANCELLED)


class Origin(StrEnum):
    OWNER = "owner"
    PRODUCER = "producer"
    ROLE = "role"  # a question
    HQ = "hq"  # a notice
    FORGE = "forge"
    GOAL = "goal"
    ROUTINE = "routine"
    IMPORT = "import"
    EVENT = "event"  # from a source


class Task(Base):
    __tablename__ = "tasks"
    id: Mapped[Id]
    goal_id: Mapped[int] = mapped_column(ForeignKey("goals.id"))
    state: Mapped[State]
    origin: Mapped[Origin]
    title: Mapped[str]
    body: Mapped[str] = mapped_column(server_default="")  # what someone other than the owner said
    priority: Mapped[int] = mapped_column(server_default=str(DEFAULT_PRIORITY))  # 0 is highest
    about_id: Mapped[int | None] = mapped_column(ForeignKey("tasks.id"))
    parent_id: Mapped[int | None] = mapped_column(ForeignKey("tasks.id"))
    covers: Mapped[str | None]  # the piece of its parent's words that it answers
    unmet: Mapped[int] = mapped_column(server_default="0")  # blockers that still hold it

    role: Mapped[str | None]
    model: Mapped[str | None]  # in place of the role's own
    surface_id: Mapped[int | None] = mapped_column(ForeignKey("surfaces.id"))
    outcome: Mapped[str | None]
    boundaries: Mapped[str | None]
    sources: Mapped[str | None]
    deliverable: Mapped[str | None]
    done_when: Mapped[str | None]
    specified_at: Mapped[datetime | None]

    # Grows when the owner's words or the commit change, which voids a decision in flight.
    revision: Mapped[int] = mapped_column(server_default="0")
    round: Mapped[int] = mapped_column(server_default="0")
    last_round: Mapped[int] = mapped_column(server_default=str(RETURNS))
    failures: Mapped[int] = mapped_column(server_default="0")
    rebirths: Mapped[int] = mapped_column(server_default="0")
    questions: Mapped[int] = mapped_column(server_default="0")
    not_before: Mapped[datetime | None]
    stopped: Mapped[bool] = mapped_column(server_default="false")
    controller: Mapped[str | None]  # an incarnation's name, or `owner`
    next_controller: Mapped[str | None]  # `owner`, or a role, while a takeover is under way

    branch: Mapped[str | None] = mapped_column(unique=True)
    snapshot_id: Mapped[int | None] = mapped_column(ForeignKey("snapshots.id", use_alter=True))
    submission_id: Mapped[int | None] = mapped_column(ForeignKey("submissions.id", use_alter=True))

    created_at: Mapped[datetime]
    moved_at: Mapped[datetime]  # the last change of state
    base_branch: Mapped[str | None]  # where it starts and lands, if not on its surface's base
    # Set on an outside event and on all that comes of it, whose text is no more trusted than that.
    source_id: Mapped[int | None] = mapped_column(ForeignKey("event_sources.id"))

    __mapper_args__ = {"eager_defaults": True}  # noqa: RUF012
    __table_args__ = (
        Index("tasks_by_state", "goal_id", "state", "priority", "id"),
        Index(
            "tasks_to_decide",
            "goal_id",
            "priority",
            "id",
            postgresql_where=text("state IN ('inbox', 'review')"),
        ),
        Index(
            "tasks_to_hire",
            "goal_id",
            "priority",
            "id",
            postgresql_where=text("state = 'open' AND role IS NOT NULL AND unmet = 0"),
        ),
        Index("tasks_by_parent", "parent_id", postgresql_where=text("parent_id IS NOT NULL")),
        Index("tasks_by_about", "about_id", postgresql_where=text("about_id IS NOT NULL")),
        CheckConstraint("priority BETWEEN 0 AND 4", name="priority_in_range"),
        CheckConstraint("round <= last_round", name="rounds_are_bounded"),
        CheckConstraint("role <> 'producer'", name="producer_does_no_work"),
        CheckConstraint(
            f"role IS NULL OR num_nulls({', '.join(PARTS)}) = 0", name="specified_in_five_parts"
        ),
        CheckConstraint("(state = 'working') = (controller IS NOT NULL)", name="one_controller"),
        CheckConstraint(
            "state <> 'accepted' OR submission_id IS NOT NULL", name="accepts_a_commit"
        ),
    )

    @property
    def name(self) -> str:
        return task_name(self.id)

    @property
    def safe_title(self) -> str:
        """For a text that any tact may read, which must hold nothing that a stranger wrote."""
        return "work from an outside event" if self.source_id else self.title


def task_name(task_id: int) -> str:
    return f"T{task_id}"


class Edge(Base):
    """`task` waits until `blocker` is done."""

    __tablename__ = "edges"
    task_id: Mapped[int] = mapped_column(ForeignKey("tasks.id"), primary_key=True)
    blocker_id: Mapped[int] = mapped_column(ForeignKey("tasks.id"), primary_key=True, index=True)
    # HQ's own, between tasks that conflict. It goes once the blocker is closed or set aside.
    is_turn: Mapped[bool] = mapped_column(server_default="false")


class CommentKind(StrEnum):
    COMMENT = "comment"
    QUESTION = "question"
    OWNER_QUESTION = "question to the owner"
    ANSWER = "answer"
    SUBMISSION = "submission"
    REVIEW = "review"
    RETURN = "return"
    ACCEPTANCE = "acceptance"
    REVISION = "revision"
    DEFERRAL = "deferral"
    HANDOVER = "handover"
    FOLDED_IN = "folded in"
    ACTION = "action"
    UNDO = "undo"
    PULL_REQUEST = "pull request"
    FROM_FORGE = "data from the forge"
    GOAL_REPLY = "reply from the goal"
    IMPORTED = "imported"


class Comment(Base):
    __tablename__ = "comments"
    id: Mapped[Id]
    task_id: Mapped[int] = mapped_column(ForeignKey("tasks.id"), index=True)
    author: Mapped[str]
    kind: Mapped[CommentKind] = mapped_column(EnumText(CommentKind))
    text: Mapped[str]
    at: Mapped[datetime]
    from_goal: Mapped[str | None] = mapped_column()  # the name of the goal that replied
    heading: Mapped[str] = column_property(func.concat_ws(" ", kind, from_goal))


class Event(Base):
    """A task's history. `state` is set when the event changed it."""

    __tablename__ = "history"
    id: Mapped[Id]
    task_id: Mapped[int] = mapped_column(ForeignKey("tasks.id"), index=True)
    actor: Mapped[str]
    what: Mapped[str]
    detail: Mapped[str]
    state: Mapped[State | None]
    at: Mapped[datetime]


# An import checks all its edges in one walk, and says so for the length of its transaction.
_UNCHECKED = "current_setting('hq.graph_checked', true) IS DISTINCT FROM 'on'"

guard(
    # Takes the write lock itself, so that two edits that are each harmless cannot close a cycle.
    # Where most tasks share one parent, the planner would else scan them all for each step.
    f"""
    CREATE FUNCTION waits_on(waiter bigint, target bigint) RETURNS boolean AS $$
    BEGIN
        PERFORM pg_advisory_xact_lock({WRITE_LOCK});
        RETURN EXISTS (
            WITH RECURSIVE reached(id) AS (
                SELECT waiter
                UNION
                SELECT next.id FROM reached, LATERAL (
                    SELECT blocker_id AS id FROM edges WHERE task_id = reached.id
                    UNION ALL SELECT id FROM tasks WHERE parent_id = reached.id
                ) AS next
            ) SELECT FROM reached WHERE id = target
        );
    END $$ LANGUAGE plpgsql SET enable_seqscan = off
    """,
    """
    CREATE FUNCTION refuse_cycle() RETURNS trigger AS $$
    DECLARE closes boolean;
    BEGIN
        IF TG_TABLE_NAME = 'edges' THEN closes := waits_on(NEW.blocker_id, NEW.task_id);
        ELSE closes := waits_on(NEW.id, NEW.parent_id);
        END IF;
        IF closes THEN RAISE check_violation USING MESSAGE = 'the task graph has no cycle'; END IF;
        RETURN NEW;
    END $$ LANGUAGE plpgsql
    """,
    "CREATE TRIGGER no_cycle BEFORE INSERT OR UPDATE ON edges"
    f" FOR EACH ROW WHEN ({_UNCHECKED}) EXECUTE FUNCTION refuse_cycle()",
    "CREATE TRIGGER no_cycle BEFORE UPDATE OF parent_id ON tasks FOR EACH ROW"
    f" WHEN (NEW.parent_id IS NOT NULL AND {_UNCHECKED}) EXECUTE FUNCTION refuse_cycle()",
    "ALTER TABLE tasks ADD CONSTRAINT tasks_not_own_parent CHECK (parent_id <> id)",
)
