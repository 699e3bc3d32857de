"""A role works out a recipe: as a repair, or as part of a new project's first work."""

from collections.abc import Sequence
from contextlib import suppress

from sqlalchemy import select

from hq_core.base.errors import Refused
from hq_core.base.plain_text import clipped, ending, printable
from hq_core.base.storage.database import Tx
from hq_core.base.texts import render
from hq_core.model.actors import HQ
from hq_core.model.chat import Question, QuestionKind
from hq_core.model.delivery import Surface
from hq_core.model.surfaces import Errand, RecipeDraft
from hq_core.model.tasks import CLOSED, PARTS, Origin, Task
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say
from hq_core.records.chat.proposals import propose
from hq_core.records.delivery.recipe import Outcome
from hq_core.records.delivery.surfaces import lacks_first_recipe, recipe_of
from hq_core.records.tasks.records import file_task
from hq_core.records.tasks.transitions import Move, move
from hq_core.records.team.roles import role_for_work
from hq_core.rules.surfaces.recipes import RecipeChanges, RecipeProposal, results
from hq_core.rules.surfaces.requests import Wish, start_request

ROLE = "coder"
SUMMARY_CHARACTERS = 800
OUTPUT_CHARACTERS = 2000

_REPAIRS = select(Task).join(RecipeDraft).where(RecipeDraft.is_repair)


def start_repair(
    tx: Tx, goal_id: int, surface: Surface, failed: Sequence[Outcome] = (), item: Task | None = None
) -> Task:
    """`item` holds the owner's words, if they asked for it, and becomes the repair."""
    if repair := repair_of(tx, surface.id):
        raise Refused(phrase(tx, "recipe-repair-under-way", name=surface.name, task=repair.name))
    role = role_for_work(tx, goal_id, ROLE, on_surface=True)
    title = phrase(tx, "recipe-repair-title", name=surface.name)
    task = item or file_task(tx, goal_id, Origin.HQ, HQ, title)
    move(tx, task, Move.COMMISSION, HQ)
    parts = render("repair_task.md", surface=surface, recipe=recipe_of(surface)).split("\n\n", 4)
    for part, text in zip(PARTS, parts, strict=True):
        setattr(task, part, text)
    for outcome in failed:
        said = ending(outcome.output.strip(), OUTPUT_CHARACTERS)
        task.sources = (
            f"{task.sources}\n`{outcome.command}` exited with {outcome.exit_code}:\n{said}"
        )
    task.title, task.role = title, role.name
    task.surface_id, task.specified_at = surface.id, tx.now
    tx.merge(RecipeDraft(task_id=task.id, is_repair=True, failure=surface.setup_failure))
    return task


def repair_broken_setup(tx: Tx, task: Task) -> None:
    """For a task whose tries are used up. One fault is given to a role only once."""
    surface = tx.get(Surface, task.surface_id) if task.surface_id else None
    if surface and surface.setup_failure:
        same = _REPAIRS.where(Task.surface_id == surface.id)
        if not tx.scalar(same.where(RecipeDraft.failure == surface.setup_failure).limit(1)):
            with suppress(Refused):  # The owner still has the task's own line, with the cause.
                say_started(tx, start_repair(tx, task.goal_id, surface))


def say_started(tx: Tx, repair: Task) -> None:
    name = tx.get_one(Surface, repair.surface_id).name
    say(tx, phrase(tx, "recipe-repair-started", task=repair.name, name=name), repair, loud=False)


def repair_of(tx: Tx, surface_id: int) -> Task | None:
    return tx.scalar(_REPAIRS.where(Task.surface_id == surface_id, Task.state.not_in(CLOSED)))


def is_repair(tx: Tx, task: Task) -> bool:
    draft = tx.get(RecipeDraft, task.id)
    return bool(draft and draft.is_repair)


def may_draft(tx: Tx, task: Task) -> bool:
    """A draft becomes a proposal, so an outside event's work makes none."""
    surface = tx.get(Surface, task.surface_id) if task.surface_id and not task.source_id else None
    return surface is not None and (lacks_first_recipe(surface) or is_repair(tx, task))


def note_draft(tx: Tx, task: Task, changes: RecipeChanges, outcomes: Sequence[Outcome]) -> None:
    draft = tx.get(RecipeDraft, task.id) or RecipeDraft(task_id=task.id, is_repair=False)
    draft.changes, draft.outcomes = changes.changes(), [each.model_dump() for each in outcomes]
    tx.add(draft)


def report_repair(tx: Tx, task: Task, summary: str) -> None:
    """A repair needs no acceptance: the owner judges the recipe by what HQ saw of it."""
    draft, surface = tx.get_one(RecipeDraft, task.id), tx.get_one(Surface, task.surface_id)
    move(tx, task, Move.REPORT, HQ, "to the owner")
    outcomes = list(map(Outcome.model_validate, draft.outcomes))
    said = f"{task.name}: {printable(clipped(summary, SUMMARY_CHARACTERS))}"
    if not offer_recipe(tx, task.goal_id, surface, RecipeChanges(**draft.changes), outcomes, said):
        unchanged = phrase(tx, "recipe-unchanged", name=surface.name)
        say(tx, "\n".join([said, *results(tx, outcomes), unchanged]), task)


def after_first_work(tx: Tx, task: Task, surface: Surface) -> None:
    """Work has landed. If the project has no recipe yet, HQ tries one on the new base."""
    if lacks_first_recipe(surface):
        wish = Wish(errand=Errand.PROPOSE, goal_id=task.goal_id, name=surface.name, task_id=task.id)
        start_request(tx, wish)


def was_offered(tx: Tx, goal_id: int, surface: Surface, changes: RecipeChanges) -> bool:
    data = _proposal(goal_id, surface, changes).model_dump(mode="json")
    return data in tx.scalars(select(Question.data).filter_by(kind=QuestionKind.PROPOSAL))


def offer_recipe(
    tx: Tx,
    goal_id: int,
    surface: Surface,
    changes: RecipeChanges,
    outcomes: Sequence[Outcome],
    preface: str,
) -> bool:
    """False if it changes nothing, or if its setup failed."""
    recipe = changes.applied_to(recipe_of(surface))
    if any(not each.passed and each.command not in recipe.checks for each in outcomes):
        return False
    tried = [phrase(tx, "recipe-tried"), *results(tx, outcomes), ""] if outcomes else []
    try:
        propose(tx, _proposal(goal_id, surface, changes), "\n".join([preface, "", *tried]))
    except Refused:
        return False
    return True


def _proposal(goal_id: int, surface: Surface, changes: RecipeChanges) -> RecipeProposal:
    return RecipeProposal(goal_id=goal_id, surface=surface.name, **changes.changes())
