"""Finds the checks that have begun to fail on a surface's base."""

from urllib.parse import quote

from sqlalchemy import select

from hq_core.base.texts import render
from hq_core.model.delivery import Surface
from hq_core.model.forges import PullRequest, Standing
from hq_core.records.forges.types import Verdict
from hq_core.records.sources.kinds import NewEvent
from workers.base.job_context import JobContext
from workers.forges.forge import Forge
from workers.forges.pull_state import log_of

LOGS = 3


def new_failures(
    context: JobContext, forge: Forge, surface: Surface, red: list[str]
) -> list[NewEvent]:
    """Updates `red`. A check that stays red over many commits is one event."""
    if not (branch := forge.api.find(f"{forge.root}/branches/{quote(surface.branch)}")):
        return []  # A new repository has no branch yet.
    commit = branch["commit"].get("sha") or branch["commit"]["id"]
    checks = forge.checks(commit)
    failing = [each for each in checks if each.verdict is Verdict.FAILED]
    failed = [each for each in failing if each.name not in red]
    passed = {each.name for each in checks if each.verdict is Verdict.PASSED}
    # Two workflows may each have a job of one name, and one that passes excuses no other.
    red[:] = sorted({*red} - passed | {each.name for each in failing})
    with context.db.read() as tx:
        own = select(PullRequest).filter_by(surface_id=surface.id, standing=Standing.MERGED)
        # HQ watches the CI of its own merge for a while, and tells that task.
        if merge := tx.scalar(own.filter_by(head=commit)):
            failed = [c for c in failed if not merge.poll_at and c.key(commit) not in merge.heard]
    if not failed:
        return []
    logs = [log_of(forge, each, commit) if n < LOGS else "" for n, each in enumerate(failed)]
    text = render(
        "sources/base_ci.md",
        surface=surface.name,
        branch=surface.branch,
        commit=commit,
        failures=list(zip(failed, logs, strict=True)),
        most=LOGS,
    )
    return [NewEvent(failed[0].key(commit), text, thread=commit)]
