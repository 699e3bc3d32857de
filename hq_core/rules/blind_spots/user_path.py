"""The steps that a user of the goal's product takes, each with a command or a role to try it."""

from collections.abc import Iterator, Sequence

from sqlalchemy import exists, func, select

from hq_core.base.errors import Refused
from hq_core.base.limits import PATH_STEPS, STEP_CHARACTERS
from hq_core.base.plain_text import ending, one_line
from hq_core.base.storage.database import Tx
from hq_core.model.blind_spots import Spot, Step
from hq_core.model.delivery import Surface
from hq_core.model.tasks import Event, State, Task
from hq_core.records.delivery.recipe import Outcome, Recipe
from hq_core.records.tasks.transitions import Move
from hq_core.records.team.roles import role_for_work
from hq_core.rules.blind_spots.findings import Found, new_finding


def steps_of(tx: Tx, goal_id: int) -> Sequence[Step]:
    return tx.scalars(select(Step).filter_by(goal_id=goal_id).order_by(Step.id)).all()


def set_step(
    tx: Tx, goal_id: int, name: str, surface: Surface | None, command: str | None, role: str | None
) -> None:
    name = one_line(name, STEP_CHARACTERS + 1)
    if not 0 < len(name) <= STEP_CHARACTERS:
        raise Refused(f"Say what the user does in this step, in 1 to {STEP_CHARACTERS} characters.")
    if (command is None) == (role is None):
        raise Refused("A step is tried by a command or by a role: give --run or --role.")
    if role is not None:
        role_for_work(tx, goal_id, role, on_surface=surface is not None)
    elif surface is None:
        raise Refused("A command runs in a clone of a surface: name one with --surface.")
    else:
        Recipe(checks=(command or "",))  # refuses what a sandbox could not run
    steps = {step.name: step for step in steps_of(tx, goal_id)}
    if name not in steps and len(steps) >= PATH_STEPS:
        raise Refused(f"A path has at most {PATH_STEPS} steps: remove one first.")
    step = steps.get(name) or Step(goal_id=goal_id, name=name)
    step.surface_id, step.command, step.role = surface.id if surface else None, command, role
    tx.add(step)


def remove_step(tx: Tx, goal_id: int, name: str) -> None:
    step = tx.scalar(select(Step).filter_by(goal_id=goal_id, name=one_line(name)))
    if step is None:
        raise Refused(f"There is no step {one_line(name, 60)!r}: see `hq goal show`.")
    tx.delete(step)


def failed_step(step: Step, outcome: Outcome) -> Found:
    said = ending(" ".join(outcome.output[-1000:].split()), 120)
    return new_finding(Spot.PATH, "step_fails", step.id, step=step, outcome=outcome, said=said)


def walk_role_steps(tx: Tx, goal_id: int) -> Iterator[Found]:
    """A role costs money, so it is called for once, and again only in a week with a merge."""
    if steps := [step for step in steps_of(tx, goal_id) if step.role]:
        merges = select(func.max(Task.moved_at)).filter_by(goal_id=goal_id, state=State.DONE)
        # Trying a step is work on a surface too, and must not call for the next try.
        merged = exists().where(Event.task_id == Task.id, Event.what == Move.MERGE.value.what)
        last = tx.scalar(merges.where(merged))
        week = f"{last:%G-%V}" if last else ""
        for step in steps:
            surface = tx.get(Surface, step.surface_id) if step.surface_id else None
            yield new_finding(
                Spot.PATH, "step_untried", f"{step.id} {week}", step=step, surface=surface
            )
