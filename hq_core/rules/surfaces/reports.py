"""What the owner is told when work on a surface is done, and what follows from it."""

from collections.abc import Sequence

from hq_core.base.errors import Refused
from hq_core.base.storage.database import Tx
from hq_core.base.texts import render
from hq_core.model.actors import OWNER
from hq_core.model.delivery import Surface
from hq_core.model.forges import Hosting
from hq_core.model.surfaces import Errand
from hq_core.model.tasks import Origin
from hq_core.records.chat.language import phrase, translated
from hq_core.records.delivery.recipe import Outcome
from hq_core.records.delivery.surfaces import find_surface, lacks_first_recipe, recipe_of
from hq_core.records.tasks.records import file_task
from hq_core.rules.surfaces.drafts import say_started, start_repair
from hq_core.rules.surfaces.recipes import results
from hq_core.rules.surfaces.requests import Wish


def report_trial(tx: Tx, wish: Wish, outcomes: Sequence[Outcome], notes: Sequence[str] = ()) -> str:
    """A recipe that HQ proposed, and that fails, goes to a role."""
    surface, is_added = find_surface(tx, wish.name), wish.errand is Errand.ADD
    checked = phrase(tx, "surface-checked", name=wish.name)
    heading = route_line(tx, surface, "added") if is_added else checked
    lines = [heading, *notes, *results(tx, outcomes)]
    if failed := [outcome for outcome in outcomes if not outcome.passed]:
        if not is_added:
            lines.append(phrase(tx, "surface-fix-hint", name=surface.name))
        else:
            try:
                say_started(tx, start_repair(tx, wish.goal_id, surface, failed))
            except Refused as refusal:
                lines.append(translated(tx, str(refusal)))
    elif not recipe_of(surface).checks and not lacks_first_recipe(surface):
        lines.append(phrase(tx, "surface-no-checks", name=surface.name))
    file_first_task(tx, wish)
    return "\n".join(lines)


def route_line(tx: Tx, surface: Surface, what: str) -> str:
    """The owner must know whether a merge opens a pull request, or goes straight to the branch."""
    route = "surface-by-pull-request" if tx.get(Hosting, surface.id) else "surface-by-push"
    done = phrase(tx, f"surface-{what}", name=surface.name, location=surface.location)
    return f"{done} {phrase(tx, route, branch=surface.branch)}"


def file_first_task(tx: Tx, wish: Wish) -> None:
    if wish.first_task:
        text = render("notices/surface_ready.md", surface=wish.name, first_task=wish.first_task)
        title, _, body = text.partition("\n")
        file_task(tx, wish.goal_id, Origin.HQ, OWNER, title, body=body.strip())
