"""Work that the owner has not asked for: one task, or a goal's plan."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, computed_field

from hq_core.base.errors import Refused
from hq_core.base.limits import LISTED_SOURCES, PATH_STEPS, PLAN_TASKS
from hq_core.base.storage.database import Tx
from hq_core.base.texts import render
from hq_core.model.actors import OWNER
from hq_core.model.goals import Goal
from hq_core.model.tasks import Origin
from hq_core.records.chat.language import VALUE_CHARACTERS, phrase
from hq_core.records.chat.proposals import Proposal, dry_run, whole
from hq_core.records.delivery.surfaces import find_surface
from hq_core.records.tasks.records import file_task
from hq_core.rules.blind_spots.sources import list_source
from hq_core.rules.blind_spots.user_path import set_step
from hq_core.rules.blind_spots.walks import walk_of

Line = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=VALUE_CHARACTERS)
]


class PathStep(BaseModel, defer_build=True):
    model_config = ConfigDict(extra="forbid")
    step: Line
    role: str | None = None
    surface: str | None = None
    run: Line | None = None


class Watched(BaseModel, defer_build=True):
    model_config = ConfigDict(extra="forbid")
    surface: str
    path: Line
    about: Line


class TaskProposal(Proposal):
    """Suggest one task that the owner has not asked for. text: what to do, in their language. It
    comes to your inbox once they agree."""

    called = "task"
    button = "task-proposal-yes"
    text: Line

    @computed_field
    def tasks(self) -> list[str]:
        """As a plan has them, so that a declined task is known in either."""
        return [self.text]

    def shown(self, tx: Tx, goal: Goal) -> str:
        return phrase(tx, "task-proposal", goal=goal.name, text=self.text)

    def make(self, tx: Tx, goal: Goal) -> None:
        _file(tx, goal, [self.text])


class PlanProposal(Proposal):
    """A plan for this goal, in the owner's language; it replaces one that still waits. tasks: a
    sentence each, in order; they come to your inbox once the owner agrees. path: what a user of
    the product does, as [{step, role}] for a role to try or [{step, surface, run}] for a daily
    command. sources: files to watch, as [{surface, path, about}]."""

    called = "plan"
    button = "plan-proposal-yes"
    replaces_earlier = True
    tasks: list[Line] = Field(default_factory=list, max_length=PLAN_TASKS)
    path: list[PathStep] = Field(default_factory=list, max_length=PATH_STEPS)
    sources: list[Watched] = Field(default_factory=list, max_length=LISTED_SOURCES)

    def shown(self, tx: Tx, goal: Goal) -> str:
        with dry_run(tx):
            self._watch(tx, goal)
        parts = {
            "tasks": [f"{n}. {whole(text)}" for n, text in enumerate(self.tasks, 1)],
            "path": [f"• {_step_line(tx, each)}" for each in self.path],
            "sources": [f"• {whole(f'{s.surface}:{s.path}: {s.about}')}" for s in self.sources],
        }
        if not any(parts.values()):
            raise Refused("The plan is empty: give tasks, a path or sources.")
        blocks = [[phrase(tx, f"plan-{key}"), *lines] for key, lines in parts.items() if lines]
        return "\n\n".join([phrase(tx, "plan-proposal", goal=goal.name), *map("\n".join, blocks)])

    def make(self, tx: Tx, goal: Goal) -> None:
        self._watch(tx, goal)
        _file(tx, goal, self.tasks)

    def _watch(self, tx: Tx, goal: Goal) -> None:
        for each in self.path:
            if bool(each.role) == bool(each.run) or (each.run and not each.surface):
                raise Refused(f"Give the step {each.step!r} a `role`, or a `surface` and `run`.")
            surface = find_surface(tx, each.surface) if each.surface else None
            set_step(tx, goal.id, each.step, surface, each.run, each.role or None)
        for source in self.sources:
            walk = walk_of(tx, goal.id, find_surface(tx, source.surface).id)
            list_source(tx, walk, source.path, source.about)


def _step_line(tx: Tx, each: PathStep) -> str:
    step = f"{each.step} ({each.surface})" if each.surface else each.step
    if each.run:
        return f"{phrase(tx, 'plan-step-command', step=step)} {whole(each.run)}"
    return phrase(tx, "plan-step-role", step=step, role=str(each.role))


def _file(tx: Tx, goal: Goal, texts: list[str]) -> None:
    for number, text in enumerate(texts, 1):
        body = render("goals/approved.md", text=text, number=number, count=len(texts))
        file_task(tx, goal.id, Origin.HQ, OWNER, text, body=body)
