"""Lookups, which an agent calls, and actions, which can only be asked for."""

import hashlib
from typing import ClassVar

from pydantic import ConfigDict, Field

from hq_core.base.errors import Refused
from hq_core.base.limits import ACTION_CLAIM_CHARACTERS
from hq_core.base.plain_text import clipped, ending, one_line
from hq_core.base.storage.blobs import store_blob
from hq_core.base.storage.database import Tx
from hq_core.base.texts import render
from hq_core.model.actions import Command, Kind
from hq_core.model.delivery import Surface
from hq_core.model.tasks import Origin, State, Task
from hq_core.model.team import Run
from hq_core.records.actions.catalogue import commands, definition_of, find_command
from hq_core.records.actions.definition import POSTGRES
from hq_core.records.actions.lookups import LOOKED_UP, keep_result, lookups_of, permitted_lookup
from hq_core.records.tasks.records import find_task, record
from hq_core.records.team.roles import Role, find_role
from hq_core.rules.actions.drafts import request_for
from hq_core.rules.actions.request import Request
from hq_core.rules.actions.verification import ask_when_done, request_on, verify
from hq_core.rules.team.specification import Text
from hq_core.rules.team.tacts import refuse_past_follow_up
from workers.actions.runner import CommandResult, Runner
from workers.agents.toolbox import ProducerContext, ProducerTool, RoleContext, RoleTool, ToolContext
from workers.workspace.mirrors import mirror_of

PREVIEW_CHARACTERS = 1500
NUMBERS_AS_TEXT = ConfigDict(coerce_numbers_to_str=True)


class Lookup(RoleTool):
    """Run one of the owner's read-only lookups. arguments: name to text. The output comes as a
    file, which your commands can read."""

    model_config = NUMBERS_AS_TEXT
    only_reads: ClassVar[bool] = True
    task: str | None = None
    name: str
    arguments: dict[str, str] = Field(default_factory=dict)

    @classmethod
    def offered(cls, tx: Tx, run: Run, role: Role) -> bool:
        return bool(lookups_of(tx, role))

    def run(self, context: RoleContext) -> str:
        with context.working(self.task) as (tx, run, task):
            # Both: its sandbox keeps the reach that it was hired with, and a role can change.
            permitted_lookup(tx, context.role, self.name)
            command = permitted_lookup(tx, find_role(tx, run.goal_id, run.role), self.name)
            record(tx, task, run.actor, LOOKED_UP, one_line(f"{self.name} {self.arguments}", 2000))
        done, reply = _look_up(context, command, self.arguments)
        assert done.exit_code is not None  # A lookup that HQ had to end is refused.
        with context.job.db.write_unlocked() as tx:
            blob = store_blob(tx, done.output if done.exit_code == 0 else done.errors.encode())
        with context.working(self.task) as (tx, run, task):
            keep_result(tx, task, run.actor, self.name, self.arguments, done.exit_code, blob)
        return reply


class ProducersLookup(ProducerTool):
    """Run a read-only lookup, for a quick question or to check a number. arguments: name to
    text."""

    called = "lookup"
    model_config = NUMBERS_AS_TEXT
    only_reads: ClassVar[bool] = True
    name: str
    arguments: dict[str, str] = Field(default_factory=dict)

    @classmethod
    def offered(cls, tx: Tx, run: Run, role: Role) -> bool:
        return bool(lookups_of(tx, role))

    def run(self, context: ProducerContext) -> str:
        with context.job.db.read() as tx:
            role = find_role(tx, context.run.goal_id, context.run.role)
            command = permitted_lookup(tx, role, self.name)
        return _look_up(context, command, self.arguments)[1]


def _look_up(
    context: ToolContext, command: Command, arguments: dict[str, str]
) -> tuple[CommandResult, str]:
    """The result, and what the agent is told of it."""
    definition = definition_of(command)
    done = Runner(context.job.settings, definition, context.job.scratch).look_up(arguments)
    mark = hashlib.sha256(done.output).hexdigest()[:8]
    kind = "csv" if definition.words[0] == POSTGRES else "txt"
    return done, render(
        "looked_up.md",
        exit_code=done.exit_code,
        path=context.handouts.put(f"lookups/{command.name}-{mark}.{kind}", done.output),
        size=len(done.output),
        start=clipped(
            done.output[: 8 * PREVIEW_CHARACTERS].decode(errors="replace"), PREVIEW_CHARACTERS
        ),
        errors=ending(done.errors, PREVIEW_CHARACTERS),
    )


class RequestAction(RoleTool):
    """Ask for one of the owner's outward actions on what you will submit. arguments: name to text.
    changes: what it will change, and for whom. way_back: how to undo it, or that nothing can. It
    runs only after your task is done, the producer has verified it and the owner has tapped."""

    model_config = NUMBERS_AS_TEXT
    task: str | None = None
    action: str
    arguments: dict[str, str] = Field(default_factory=dict)
    changes: Text = Field(max_length=ACTION_CLAIM_CHARACTERS)
    way_back: Text = Field(max_length=ACTION_CLAIM_CHARACTERS)

    @classmethod
    def offered(cls, tx: Tx, run: Run, role: Role) -> bool:
        return not role.read_only and bool(commands(tx, Kind.ACTION))

    def run(self, context: RoleContext) -> str:
        with context.working(self.task) as (tx, run, task):
            command = find_command(tx, Kind.ACTION, self.action)
            request = request_for(
                tx, task, command, self.arguments, self.changes, self.way_back, run.name
            )
            ask_when_done(tx, task, run.actor, request)
        return "Noted; nothing has run. Finish the work and submit it."


class OfferAction(ProducerTool):
    """Give the owner a button for an action. checked: what you verified. If no role asked for it,
    add action, arguments, changes, way_back, and work: the done task it acts on. again: the owner
    wants a repeat."""

    model_config = NUMBERS_AS_TEXT
    task: str
    checked: Text = Field(max_length=ACTION_CLAIM_CHARACTERS)
    action: str = ""
    arguments: dict[str, str] = Field(default_factory=dict)
    changes: str = Field("", max_length=ACTION_CLAIM_CHARACTERS)
    way_back: str = Field("", max_length=ACTION_CLAIM_CHARACTERS)
    work: str = ""
    again: bool = False

    @classmethod
    def offered(cls, tx: Tx, run: Run, role: Role) -> bool:
        return bool(commands(tx, Kind.ACTION))

    def run(self, context: ProducerContext) -> str:
        with context.deciding(self.task) as (tx, tact, task):
            request = self._request(tx, tact, task)
            surface_id = tx.get_one(Command, request.command_id).surface_id
            surface = tx.get_one(Surface, surface_id) if surface_id else None
        if surface and not (request.work_id or request.commit):
            base = mirror_of(context.job.settings, surface).fetch()
            request = request.model_copy(update={"commit": base})
        with context.deciding(self.task) as (tx, tact, task):
            refuse_past_follow_up(tx, tact, task)
            if request.work_id and task.origin is not Origin.OWNER:
                refuse_past_follow_up(tx, tact, tx.get_one(Task, request.work_id))
            operation, is_new = verify(
                tx, task, tact.actor, request, self.checked, again=self.again
            )
            return render("action_offered.md", operation=operation, is_new=is_new, task=task)

    def _request(self, tx: Tx, tact: Run, task: Task) -> Request:
        if not self.action:
            if self.arguments or self.work or self.changes or self.way_back:
                raise Refused("To change a request, state it whole, with `action`.")
            request = request_on(tx, task)
            work_id = request.work_id
        else:
            command = find_command(tx, Kind.ACTION, self.action)
            request = request_for(
                tx, task, command, self.arguments, self.changes, self.way_back, tact.name
            )
            work_id = find_task(tx, self.work, tact.goal_id).id if self.work else None
            if work_id is None and task.origin is Origin.HQ:
                work_id = task.about_id
        if work_id is None and task.state is State.DONE and task.submission_id:
            work_id = task.id
        return request.model_copy(update={"work_id": work_id})
