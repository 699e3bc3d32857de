"""How the producer looks past one tact: the plan, its memory, promises and blind spots."""

from pydantic import Field
from sqlalchemy import exists, select

from hq_core.base.errors import Refused
from hq_core.base.storage.database import Tx
from hq_core.model.blind_spots import Finding, Walk
from hq_core.model.team import Run
from hq_core.records.goals.dates import DAY_END, future_moment
from hq_core.records.tasks.records import find_task
from hq_core.records.team.roles import Role
from hq_core.rules.blind_spots.findings import dismiss
from hq_core.rules.blind_spots.promises import record_promise
from hq_core.rules.goals.backlog import defer
from hq_core.rules.goals.memory import forget, remember
from hq_core.rules.goals.priorities import reorder
from hq_core.rules.team.specification import Text
from workers.agents.toolbox import ProducerContext, ProducerTool

NAMED_AT_ONCE = 200


class Plan(ProducerTool):
    """Change a task's priority or blockers, or put it off. defer: the ISO date or local time at
    which it returns to your inbox, or "backlog" for none. The owner is told why."""

    task: str
    priority: int | None = Field(None, ge=0, le=4)
    block_on: list[str] = Field([], max_length=NAMED_AT_ONCE)
    unblock: list[str] = Field([], max_length=NAMED_AT_ONCE)
    defer: str = ""
    why: str = Field("", max_length=500)

    def run(self, context: ProducerContext) -> str:
        if self.priority is None and not (self.block_on or self.unblock or self.defer):
            raise Refused("Give a change: priority, block_on, unblock or defer.")
        if self.defer and not self.why.strip():
            raise Refused("Give `why`, in a few words for the owner.")
        with context.deciding(self.task) as (tx, tact, task):
            reorder(tx, task, tact.actor, self.priority, self.block_on, self.unblock)
            if self.defer:
                is_dated = self.defer.strip().lower() != "backlog"
                until = future_moment(tx, self.defer) if is_dated else None
                defer(tx, task, tact.actor, until, self.why)
            return f"{task.name} is in {task.state}, with priority {task.priority}."


class Remember(ProducerTool):
    """Keep a short line for this goal's later tacts. shared: for all goals and roles, as with the
    owner's business, voice or habits. note: the number of one to replace, or to forget if text is
    empty."""

    text: str
    note: int | None = None
    shared: bool = False

    def run(self, context: ProducerContext) -> str:
        with context.write(wake=False) as (tx, tact):
            if self.note is not None and not self.text.strip():
                forget(tx, tact.goal_id, tact.actor, self.note)
                return f"Note {self.note} is forgotten."
            note = remember(tx, tact.goal_id, tact.actor, self.text, self.note, shared=self.shared)
            return f"It is note {note.id}. The owner has been shown it."


class Promise(ProducerTool):
    """Record what was promised to someone by an ISO date, and the task that keeps it. HQ warns you
    if it slips. The same text again updates it."""

    text: Text
    due: str
    task: str | None = None

    def run(self, context: ProducerContext) -> str:
        with context.write(wake=False) as (tx, tact):
            task = find_task(tx, self.task, tact.goal_id) if self.task else None
            record_promise(tx, tact.goal_id, self.text, future_moment(tx, self.due, DAY_END), task)
            return "It is recorded."


class Dismiss(ProducerTool):
    """Stop hearing of findings that you have dealt with, or that do not matter."""

    findings: list[str] = Field(max_length=NAMED_AT_ONCE)
    reason: Text

    @classmethod
    def offered(cls, tx: Tx, run: Run, role: Role) -> bool:
        ever = exists().where(Finding.walk_id == Walk.id, Walk.goal_id == run.goal_id)
        return bool(tx.scalar(select(ever)))

    def run(self, context: ProducerContext) -> str:
        with context.write(wake=False) as (tx, tact):
            dismiss(tx, tact.goal_id, self.findings, self.reason)
            return "Dismissed."
