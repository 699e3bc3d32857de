"""The producer's decisions on what is put before it."""

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from hq_core.base.limits import NOTE_CHARACTERS
from hq_core.base.storage.database import Tx
from hq_core.model.tasks import State, Task
from hq_core.records.tasks.records import find_task
from hq_core.records.team.roles import find_role, stronger_model
from hq_core.rules.delivery import acceptance
from hq_core.rules.inbox.answers import answer, ask_owner
from hq_core.rules.tasks.close import cancel
from hq_core.rules.team.fold import fold
from hq_core.rules.team.specification import Specification, Text, create_task, specify
from hq_core.rules.team.tacts import (
    acts_for_owner,
    mark_seen,
    refuse_past_follow_up,
    task_to_decide,
)
from workers.agents.toolbox import ProducerContext, ProducerTool


class Specify(ProducerTool, Specification):
    """Make an item into work for a role, or revise a task. outcome: what and why. boundaries: what
    to leave alone. sources: where to look. deliverable: its form. done_when: when it is done and
    when to ask. priority: 0 is most urgent, 2 usual. blocked_by: ids of tasks to finish first.
    hard: start on a stronger model.
    In a revision, surface stays unless you give another, or "" for none."""

    task: str
    hard: bool | None = None

    def run(self, context: ProducerContext) -> str:
        with context.deciding(self.task) as (tx, tact, task):
            role = task.role
            specify(tx, task, tact.actor, self, for_owner=acts_for_owner(tx, tact, task))
            # One role's stronger model must not pass to another role.
            if self.hard is not None or task.role != role:
                _choose_model(tx, context, task, hard=bool(self.hard))
            if task.controller:
                return f"{task.name} is revised, and any change interrupts {task.controller}."
            return f"{task.name} is specified. A {task.role} starts when nothing holds it back."


class CreateTask(ProducerTool, Specification):
    """Make a new task, with fields as in specify. With parent it is one part of that item, which
    returns for review once all its parts are closed; covers quotes the words that it answers."""

    parent: str | None = None
    covers: Text | None = None
    hard: bool = False

    def run(self, context: ProducerContext) -> str:
        with context.write() as (tx, tact):
            parent = task_to_decide(tx, tact, self.parent) if self.parent else None
            task = create_task(tx, tact.goal_id, tact.actor, self, parent, self.covers)
            _choose_model(tx, context, task, hard=self.hard)
            return f"Created {task.name}."


def _choose_model(tx: Tx, context: ProducerContext, task: Task, *, hard: bool) -> None:
    task.model = None
    if hard and task.role:
        task.model = stronger_model(find_role(tx, task.goal_id, task.role), context.job.settings)


class Answer(ProducerTool):
    """Reply to whoever filed an inbox item, and close it."""

    task: str
    text: Text

    def run(self, context: ProducerContext) -> str:
        with context.deciding(self.task) as (tx, tact, task):
            answer(tx, task, tact.actor, self.text)
            return f"{task.name} is answered and closed."


class Fold(ProducerTool):
    """Close a follow-up or a duplicate, and attach its words to another task."""

    task: str
    into: str

    def run(self, context: ProducerContext) -> str:
        with context.deciding(self.task) as (tx, tact, task):
            survivor = find_task(tx, self.into, tact.goal_id)
            was_accepted = survivor.state is State.ACCEPTED
            fold(tx, task, survivor, tact.actor)
            if was_accepted:
                mark_seen(tx, tact, survivor)
            return (
                f"{task.name} is folded into {survivor.name} ({survivor.state}). "
                "Its work changes only if you specify it again."
            )


class Accept(ProducerTool):
    """Accept work in review. The owner gets a Merge button, or the result. reason is for the
    record; the owner gets it only for a split item. title: a new one, if the old claims more or
    less than was done. note: what the owner must know, such as "the second bug is not real"."""

    task: str
    reason: Text
    title: str | None = None
    note: str | None = Field(None, max_length=NOTE_CHARACTERS)
    to_owner: SkipJsonSchema[bool] = False  # The review names it where it applies.

    def run(self, context: ProducerContext) -> str:
        with context.deciding(self.task) as (tx, tact, task):
            refuse_past_follow_up(tx, tact, task)
            acceptance.accept(
                tx,
                task,
                tact.actor,
                self.reason,
                title=self.title or "",
                note=self.note or "",
                to_owner=self.to_owner,
            )
            return f"{task.name} is {task.state}."


class ReturnTask(ProducerTool):
    """Send work in review back: what must change, and why."""

    task: str
    what: Text
    why: Text

    def run(self, context: ProducerContext) -> str:
        with context.deciding(self.task) as (tx, tact, task):
            if acceptance.return_task(tx, task, tact.actor, self.what, self.why):
                return f"{task.name} is returned ({task.round} of {task.last_round})."
            return f"{task.name} has had its returns, so HQ has asked the owner whether to go on."


class AskOwner(ProducerTool):
    """Ask the owner one short question. Options become buttons; they can also type. The task waits
    and returns to you with the answer."""

    task: str
    question: Text = Field(max_length=500)
    options: list[Text] = Field(max_length=6)

    def run(self, context: ProducerContext) -> str:
        with context.deciding(self.task) as (tx, tact, task):
            ask_owner(tx, task, tact.actor, self.question, self.options)
            return f"Asked. {task.name} needs nothing more from you in this tact."


class Recheck(ProducerTool):
    """Run a flaky check once more."""

    task: str

    def run(self, context: ProducerContext) -> str:
        with context.deciding(self.task) as (tx, tact, task):
            acceptance.recheck(tx, task, tact.actor)
            return f"The checks run again. {task.name} needs nothing more from you in this tact."


class AskWaiver(ProducerTool):
    """Ask the owner to waive a failing check that is not this work's fault."""

    task: str
    why: Text

    def run(self, context: ProducerContext) -> str:
        with context.deciding(self.task) as (tx, tact, task):
            acceptance.ask_waiver(tx, task, tact.actor, self.why)
            return f"Asked. {task.name} needs nothing more from you in this tact."


class Cancel(ProducerTool):
    """Cancel a task and its parts. If it is the owner's own request, they are told why."""

    task: str
    reason: Text

    def run(self, context: ProducerContext) -> str:
        with context.deciding(self.task) as (tx, tact, task):
            cancel(tx, task, tact.actor, self.reason)
            if task.state is State.DONE:
                return f"The follow-up is cancelled. What {task.name} merged before stays."
            return f"{task.name} is cancelled."
