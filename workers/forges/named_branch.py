"""From a branch or a pull request, as a person names it, to the branch that a task starts on."""

import difflib
import re

from sqlalchemy import select

from hq_core.base.errors import Refused
from hq_core.base.plain_text import one_line
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Database
from hq_core.model.delivery import Surface
from hq_core.model.forges import Hosting, PullRequest
from hq_core.model.tasks import task_name
from hq_core.records.delivery.base_branches import pull_ref
from workers.forges.api import Declined
from workers.forges.connect import forge_of
from workers.git.history import branches
from workers.workspace.mirrors import fetch_base

NAMED_BRANCHES = 10

_PULL = re.compile(
    r"(?:(?:pr|pull request)?\s*#?|(?:refs/|https?://(?P<place>\S+?)/)?pulls?/)"
    r"(?P<number>[0-9]{1,9})(?:[/?#]\S*)?",
    re.IGNORECASE,
)


def resolve_branch(db: Database, settings: Settings, surface: Surface, said: str) -> str:
    """Refuses what the repository does not have. A real branch's name wins over a number."""
    known = branches(fetch_base(db, settings, surface)[0])
    name = said if said in known else re.sub(r"^(refs/heads/|(refs/remotes/)?origin/)", "", said)
    if name not in known:
        if not (pull := _PULL.fullmatch(said)):
            near = difflib.get_close_matches(name[:200], known, NAMED_BRANCHES, cutoff=0)
            raise Refused(
                f"{surface.name} has no branch {one_line(said, 100)!r}. Its nearest: "
                f"{', '.join(near)}. If the owner means another, they must push it first."
            )
        name = _branch_of_pull(db, settings, surface, int(pull["number"]), pull["place"] or "")
    with db.read() as tx:
        own = select(PullRequest.task_id).filter_by(surface_id=surface.id, branch=name)
        if task_id := tx.scalar(own):
            raise Refused(f"That is HQ's own work on {task_name(task_id)}: revise that task.")
    return name


def _branch_of_pull(
    db: Database, settings: Settings, surface: Surface, number: int, place: str
) -> str:
    with db.read() as tx:
        hosting = tx.get(Hosting, surface.id)
    if hosting is None:
        raise Refused(f"{surface.name} is on no forge, so it has no pull requests: name a branch.")
    if (
        place
        and place.lower() != f"{hosting.site.partition('://')[2]}/{hosting.repository}".lower()
    ):
        raise Refused(f"That is not in {hosting.repository}: name the surface that it belongs to.")
    with forge_of(settings, surface, hosting) as forge:
        try:
            pull = forge.pull(number)
        except Declined as declined:
            if declined.status != 404:
                raise
            raise Refused(f"{surface.name} has no pull request #{number}: check it.") from None
    return pull.branch if pull.is_open and pull.branch else pull_ref(number)
