"""The producer's decisions on what is put before it."""

from typing import Literal, TypeVar

from pydantic import Field, field_validator
from pydantic.json_schema import SkipJsonSchema

from hq_core.base.limits import NOTE_CHARACTERS, QUESTION_CHARACTERS
from hq_core.base.storage.database import Tx
from hq_core.model.delivery import Surface
from hq_core.model.steering import Level
from hq_core.model.tasks import State, Task
from hq_core.records.delivery.surfaces import find_surface
from hq_core.records.tasks.records import find_task
from hq_core.records.team.roles import find_role, stronger_model
from hq_core.rules.delivery import acceptance
from hq_core.rules.inbox.answers import answer, ask_owner
from hq_core.rules.tasks.close import cancel
from hq_core.rules.team.confinement import require_room_for_part
from hq_core.rules.team.fold import fold
from hq_core.rules.team.specification import (
    NEEDED,
    Revision,
    Specification,
    Text,
    create_task,
    specify,
)
from hq_core.rules.team.tacts import (
    acts_for_owner,
    mark_seen,
    refuse_past_follow_up,
    task_to_decide,
)
from workers.agents.toolbox import ProducerContext, ProducerTool

S = TypeVar("S", bound=Revision)


class Specify(ProducerTool, Revision):
    """Make an item into work. It needs title, role, outcome (what and why), boundaries (what to
    leave alone), sources (where to look), deliverable (its form) and done_when (and when to ask).
    priority: 0 is most urgent, 2 usual. blocked_by: ids of tasks to finish first.
    hard: start on a stronger model. branch: only to review or go on with an existing branch or pull
    request ("#12"); the work lands there.
    To revise a task, give only the fields that change, each whole (surface "" is none), and a
    level as in steer; red is the default."""

    task: str
    hard: bool | None = None
    level: Literal["red", "amber"] | None = None

    @field_validator(*NEEDED, "level", mode="before")
    @classmethod
    def _blank_is_left_out(cls, value: object) -> object:
        """Some models fill in every field, and leave blank those that they do not mean."""
        return None if isinstance(value, str) and not value.strip() else value

    def run(self, context: ProducerContext) -> str:
        spec = _with_real_branch(context, self, self.task)
        with context.deciding(self.task) as (tx, tact, task):
            role, level = task.role, Level(self.level or Level.RED)
            for_owner = acts_for_owner(tx, tact, task)
            specify(tx, task, tact.actor, spec, for_owner=for_owner, level=level)
            # One role's stronger model must not pass to another role.
            if self.hard is not None or task.role != role:
                _choose_model(tx, context, task, hard=bool(self.hard))
            if task.controller and level is Level.AMBER:
                return f"{task.name} is revised. {task.controller} hears of it before it submits."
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
        spec = _with_real_branch(context, self)
        with context.write() as (tx, tact):
            parent = task_to_decide(tx, tact, self.parent) if self.parent else None
            require_room_for_part(tx, tact, parent)
            task = create_task(tx, tact.goal_id, tact.actor, spec, parent, self.covers)
            _choose_model(tx, context, task, hard=self.hard)
            return f"Created {task.name}."


def _with_real_branch(context: ProducerContext, spec: S, task: str = "") -> S:
    """Asks the repository, which cannot be done inside the write."""
    job, said = context.job, spec.branch and spec.branch.strip()
    if said:
        with job.db.read() as tx:
            surface = find_surface(tx, spec.surface) if spec.surface else None
            if spec.surface is None and task and (key := find_task(tx, task).surface_id):
                surface = tx.get_one(Surface, key)
        if surface and said != surface.branch:
            from workers.forges.named_branch import resolve_branch

            said = resolve_branch(job.db, job.settings, surface, said)
    return spec.model_copy(update={"branch": said})


def _choose_model(tx: Tx, context: ProducerContext, task: Task, *, hard: bool) -> None:
    task.model = None
    if hard and task.role:
        task.model = stronger_model(find_role(tx, task.goal_id, task.role), context.job.settings)


class Answer(ProducerTool):
    """Reply to whoever filed an inbox item, and close it. quiet: as in accept, or when your
    proposal says it all."""

    task: str
    text: Text
    quiet: bool = False

    def run(self, context: ProducerContext) -> str:
        with context.deciding(self.task) as (tx, tact, task):
            by_proposal = self.quiet and context.spare_proposals > 0
            answer(tx, task, tact.actor, self.text, quiet=self.quiet, by_proposal=by_proposal)
            context.spare_proposals -= by_proposal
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
    less than was done. note: what the owner must know, such as "the second bug is not real".
    quiet: send nothing, for a routine that found nothing."""

    task: str
    reason: Text
    title: str | None = None
    note: str | None = Field(None, max_length=NOTE_CHARACTERS)
    quiet: bool = False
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
                quiet=self.quiet,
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
    """Ask the owner one question, or to approve a plan. Options become buttons; they can also type.
    The task waits and returns to you with the answer."""

    task: str
    question: Text = Field(max_length=QUESTION_CHARACTERS)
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
