"""A change to a surface's recipe, shown line by line. No check goes without being named."""

from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import select

from hq_core.base.errors import Refused
from hq_core.base.plain_text import ending, printable, uncoloured
from hq_core.base.storage.database import Tx
from hq_core.model.chat import Question, QuestionKind
from hq_core.model.delivery import Surface
from hq_core.model.goals import Goal
from hq_core.model.surfaces import Errand
from hq_core.model.tasks import Task
from hq_core.records.chat.language import phrase
from hq_core.records.chat.proposals import Proposal, whole
from hq_core.records.chat.questions import OPEN
from hq_core.records.delivery.recipe import Outcome, Recipe
from hq_core.records.delivery.surfaces import find_surface, recipe_of
from hq_core.records.tasks.retries import RetryQuestion
from hq_core.rules.surfaces.requests import Wish, start_request

OUTPUT_CHARACTERS = 400


class RecipeChanges(BaseModel, defer_build=True):
    """The parts of a recipe that can be changed from the chat. None leaves a part as it is."""

    setup: str | None = None
    checks: list[str] | None = None
    toolchains: list[str] | None = None
    services: list[str] | None = None
    env: dict[str, str] | None = None
    hosts: list[str] | None = Field(None, max_length=50)

    def changes(self) -> dict[str, Any]:
        return self.model_dump(include=set(RecipeChanges.model_fields), exclude_none=True)

    def applied_to(self, recipe: Recipe) -> Recipe:
        """`env` adds to the owner's variables, which an agent may not know of."""
        return Recipe(
            **recipe.model_dump() | self.changes() | {"env": recipe.env | (self.env or {})}
        )


class RecipeProposal(Proposal, RecipeChanges):
    """Change how a surface is built and checked. Give only what changes. setup: one command.
    checks, toolchains ("node 22"), services (postgres, redis) and hosts are lists, and each
    replaces the old one. env: an object of variables to set."""

    called = "recipe"
    button = "recipe-yes"
    may_go_stale = True  # A recipe that has changed since may lose a check that was not named.
    surface: str

    def shown(self, tx: Tx, goal: Goal) -> str:
        old = recipe_of(find_surface(tx, self.surface))
        if not (lines := list(_differences(tx, old, self.applied_to(old)))):
            raise Refused(f"That is the recipe of {self.surface} already: nothing would change.")
        return "\n".join([phrase(tx, "recipe-proposal", name=self.surface), *lines])

    def make(self, tx: Tx, goal: Goal) -> None:
        wish = Wish(errand=Errand.CHECK, goal_id=goal.id, name=self.surface, changes=self.changes())
        start_request(tx, wish)


def set_recipe(tx: Tx, surface: Surface, recipe: Recipe) -> None:
    surface.recipe = recipe.model_dump()
    if surface.setup_failure:  # Work that gave up on the old setup tries the new one.
        stuck = select(Question).join(Task, Task.id == Question.task_id).where(OPEN)
        stuck = stuck.where(Question.kind == QuestionKind.RETRY, Task.surface_id == surface.id)
        for question in tx.scalars(stuck).all():
            RetryQuestion().tap(tx, question, "retry")


def results(tx: Tx, outcomes: Sequence[Outcome]) -> list[str]:
    lines = []
    for outcome in outcomes:
        key = "recipe-passes" if outcome.passed else "recipe-fails"
        lines.append(phrase(tx, key, command=outcome.command, code=str(outcome.exit_code)))
        if not outcome.passed and (said := uncoloured(outcome.output).strip()):
            lines.append(printable(ending(said, OUTPUT_CHARACTERS)))
    return lines


def _differences(tx: Tx, old: Recipe, new: Recipe) -> Iterator[str]:
    """Each value is whole, as a phrase would cut it, and no line of it can pass for HQ's own."""
    before, after = _entries(old), _entries(new)
    for change, these, those in (("adds", after, before), ("drops", before, after)):
        for part, value in these:
            if (part, value) not in those:
                yield f"{phrase(tx, f'recipe-{change}', part=part)} {whole(value)}"


def _entries(recipe: Recipe) -> list[tuple[str, str]]:
    parts = {
        "toolchain": recipe.toolchains,
        "setup": filter(None, [recipe.setup]),
        "check": recipe.checks,
        "service": recipe.services,
        "variable": (f"{name}={value}" for name, value in recipe.env.items()),
        "host": recipe.hosts,
    }
    return [(part, value) for part, values in parts.items() for value in values]
