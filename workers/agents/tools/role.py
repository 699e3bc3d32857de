"""A role's tools."""

import json
from datetime import timedelta
from pathlib import PurePosixPath

from pydantic import Field, PrivateAttr, field_validator

from hq_core.base.errors import Refused
from hq_core.base.plain_text import ending
from hq_core.base.storage.database import Tx
from hq_core.model.steering import PhaseKind
from hq_core.model.tasks import Task
from hq_core.model.team import Run
from hq_core.records.delivery.findings import describe_problems
from hq_core.records.delivery.surfaces import all_surfaces, recipe_of
from hq_core.records.team.roles import Role
from hq_core.rules.steering.phases import announce_phase, hear_before_submitting
from hq_core.rules.surfaces.drafts import is_repair
from hq_core.rules.team.incarnations import comment
from hq_core.rules.team.specification import Text
from workers.agents import attachments
from workers.agents.owners_words import with_new_words
from workers.agents.save_work import keep_out, measure, require_tidy, save
from workers.agents.toolbox import FinalAction, RoleContext, RoleTool
from workers.sandbox.box import WORKSPACE
from workers.sandbox_tools.shell import Shell

# The end of a failed setup says why. Of one that passed, only warnings matter.
FAILED_CHARACTERS, PASSED_CHARACTERS = 1500, 300


class Comment(RoleTool):
    """Leave a checkpoint after each verified piece: what is done, what you learned, what is next.
    It also saves your files. A successor starts from these, and from nothing else of yours."""

    task: str | None = None
    text: Text

    def run(self, context: RoleContext) -> str:
        work = save(context)
        with context.working(self.task) as (tx, run, task):
            comment(tx, run, self.text)
        return f"Saved.\n{describe_problems(work, task.branch or '')}".strip()


class Phase(RoleTool):
    """Before a long stretch of work, say what it is and in how many minutes you will comment.
    Until then nobody asks you anything."""

    task: str | None = None
    name: Text
    minutes: float = Field(gt=0, lt=1e6)
    kind: PhaseKind = Field(PhaseKind.BUILD, description="diagnostic when hunting for a cause.")
    artifact: str | None = Field(None, description="A path that will exist when it is done.")

    def run(self, context: RoleContext) -> str:
        artifact = self.artifact and self.artifact.removeprefix(f"{WORKSPACE}/")
        if artifact and {"/", ".."} & set(PurePosixPath(artifact).parts):
            raise Refused(f"The artifact must lie in {WORKSPACE}: give a path there, or none.")
        with context.working(self.task) as (tx, run, _):
            announce_phase(tx, run, self.name, self.kind, timedelta(minutes=self.minutes), artifact)
        return "Noted."


class Ask(RoleTool):
    """Ask the producer what you cannot find out or safely assume. This ends your run: your files
    are kept, and a successor goes on with the answer. So say where you stand, too."""

    task: str | None = None
    question: Text

    def run(self, context: RoleContext) -> str:
        work = save(context)
        require_tidy(context, work, submitting=False)
        with context.working(self.task):
            context.final_action = FinalAction(is_submission=False, text=self.question, work=work)
        return "Asked."


class Submit(RoleTool):
    """Hand in the finished work. This ends your run. Uncommitted files are included. summary
    is for the owner and replaces any earlier one, so describe the whole work. attach: paths of
    screenshots or a short report, shown and not merged."""

    task: str | None = None
    summary: Text
    attach: list[str] = Field(default_factory=list)
    _attached: list[attachments.Attachment] = PrivateAttr([])

    @field_validator("attach", mode="before")
    @classmethod
    def _as_list(cls, given: object) -> object:
        """Models also send one path, null, or a list written as text."""
        if isinstance(given, str) and given:
            return json.loads(given) if given.startswith("[") else [given]
        return given or []

    async def collect(self, shell: Shell) -> None:
        self._attached = await attachments.collect(shell, self.attach)

    def run(self, context: RoleContext) -> str:
        work = attachments.save_without(context, self._attached)
        require_tidy(context, work, submitting=True)
        measure(context, work)
        with context.working(self.task) as (tx, run, task):
            if packet := hear_before_submitting(tx, run, task):
                packet = with_new_words(tx, task, context.handouts, packet)
        if packet:
            context.heard_packet = True
            return f"Not submitted, as there is steering that you have not heard.\n{packet}"
        attached = attachments.store(context, self._attached)
        context.final_action = FinalAction(
            is_submission=True, text=self.summary, work=work, attached=attached
        )
        return "Submitted."


class RunSetup(RoleTool):
    """Run the surface's setup command again, after you changed its dependencies. Unlike your
    shell, it can reach the package registries."""

    task: str | None = None

    @classmethod
    def offered(cls, tx: Tx, run: Run, role: Role) -> bool:
        if run.task_id and is_repair(tx, tx.get_one(Task, run.task_id)):
            return False
        return not role.read_only and any(recipe_of(each).setup for each in all_surfaces(tx))

    def run(self, context: RoleContext) -> str:
        with context.working(self.task):
            pass  # It refuses another task's name, and a run that has lost its task.
        outcome = context.workshop.site.set_up_again(context.workshop.setup_reach).outcome
        keep_out(context.workshop)
        if outcome is None:
            raise Refused("This task has no setup command, so nothing can be installed.")
        log = context.handouts.put("setup.log", outcome.output.encode(errors="replace"))
        most = PASSED_CHARACTERS if outcome.passed else FAILED_CHARACTERS
        end = ending(outcome.output.rstrip(), most)
        return f"Setup exited with {outcome.exit_code}. Its whole log is {log}\n{end}".rstrip()
