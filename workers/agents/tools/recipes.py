"""Working out how a surface is built and checked."""

from sqlalchemy import exists, select

from hq_core.base.errors import Refused, Unavailable
from hq_core.base.storage.database import Tx
from hq_core.model.delivery import Surface
from hq_core.model.tasks import State, Task
from hq_core.model.team import Run
from hq_core.records.delivery.surfaces import find_surface, recipe_of
from hq_core.records.team.roles import Role
from hq_core.rules.surfaces.drafts import (
    is_repair,
    may_draft,
    note_draft,
    say_started,
    start_repair,
)
from hq_core.rules.surfaces.recipes import RecipeChanges
from workers.agents.save_work import keep_out
from workers.agents.toolbox import ProducerContext, ProducerTool, RoleContext, RoleTool
from workers.workspace.recipe_trial import try_draft, try_draft_here

OUTPUT_CHARACTERS = 3000


class RepairRecipe(ProducerTool):
    """Hand an inbox item to a role that works out a surface's setup and checks, for the owner to
    approve."""

    task: str
    surface: str

    @classmethod
    def offered(cls, tx: Tx, run: Run, role: Role) -> bool:
        return bool(tx.scalar(select(exists(Surface))))

    def run(self, context: ProducerContext) -> str:
        with context.deciding(self.task) as (tx, tact, task):
            if task.state is not State.INBOX:
                raise Refused(f"{task.name} is {task.state}: give an item from the inbox.")
            surface = find_surface(tx, self.surface)
            say_started(tx, start_repair(tx, tact.goal_id, surface, item=task))
            return f"The owner has been told. {task.name} needs nothing more from you."


class TryRecipe(RoleTool, RecipeChanges):
    """Have HQ run a recipe: one setup command, which unlike your shell reaches the package
    registries, then the checks, which do not. toolchains, such as "node 22", are fetched for it.
    services: postgres, redis. hosts count only once the owner agrees. What you leave out stays as
    the surface has it. The owner is offered the last recipe that you tried."""

    @classmethod
    def offered(cls, tx: Tx, run: Run, role: Role) -> bool:
        task = tx.get(Task, run.task_id) if run.task_id else None
        return not role.read_only and task is not None and may_draft(tx, task)

    def run(self, context: RoleContext) -> str:
        with context.working() as (tx, _, task):
            if not may_draft(tx, task):
                raise Refused("This surface has its recipe now: work with that.")
            surface, on_base = tx.get_one(Surface, task.surface_id), is_repair(tx, task)
        job, draft = context.job, self.applied_to(recipe_of(surface))
        try:
            if on_base:
                outcomes = try_draft(job.db, job.settings, job.scratch, surface, draft)
            else:
                outcomes = try_draft_here(context.workshop, surface, draft)
                keep_out(context.workshop)
        except Unavailable as failure:  # such as a version that does not exist
            raise Refused(str(failure)) from None
        with context.working() as (tx, _, task):
            note_draft(tx, task, self, outcomes)
        shown = draft.model_dump_json(
            include=set(RecipeChanges.model_fields), exclude_defaults=True
        )
        lines = [f"{shown} ran {'on a fresh clone of the base' if on_base else 'in /workspace'}."]
        for number, outcome in enumerate(outcomes):
            lines.append(f"`{outcome.command}` exited with {outcome.exit_code}.")
            name = f"recipe-{number}.log"
            most = OUTPUT_CHARACTERS // 5 if outcome.passed else OUTPUT_CHARACTERS
            lines.append(context.handouts.inline(outcome.output, name, most, from_end=True))
        return "\n".join(lines)
