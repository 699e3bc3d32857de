"""Finds the checks that have begun to fail on a surface's base."""

from contextlib import suppress
from urllib.parse import quote

from sqlalchemy import select

from hq_core.base.errors import HQError
from hq_core.base.texts import render
from hq_core.model.delivery import Surface
from hq_core.model.forges import PullRequest, Standing
from hq_core.records.forges.types import Check, Verdict
from hq_core.records.sources.kinds import NewEvent
from workers.base.job_context import JobContext
from workers.forges.api import Declined
from workers.forges.forge import Forge
from workers.forges.pull_state import log_excerpt

LOGS = 3


def new_failures(
    context: JobContext, forge: Forge, surface: Surface, red: list[str]
) -> list[NewEvent]:
    """Updates `red`. A check that stays red over many commits is one event."""
    try:
        tip = forge.api.get(f"{forge.root}/branches/{quote(surface.branch)}")["commit"]
    except Declined as declined:
        if declined.status == 404:  # A new repository has no branch yet.
            return []
        raise
    commit = tip.get("sha") or tip["id"]
    checks = forge.checks(commit)
    failed = [each for each in checks if each.verdict is Verdict.FAILED and each.name not in red]
    passed = {each.name for each in checks if each.verdict is Verdict.PASSED}
    red[:] = sorted({*red, *(each.name for each in failed)} - passed)
    with context.db.read() as tx:
        own = select(PullRequest).filter_by(surface_id=surface.id, standing=Standing.MERGED)
        # HQ watches the CI of its own merge for a while, and tells that task.
        if merge := tx.scalar(own.filter_by(head=commit)):
            failed = [c for c in failed if not merge.poll_at and c.key(commit) not in merge.heard]
    if not failed:
        return []
    logs = [_log(forge, each, commit) if n < LOGS else "" for n, each in enumerate(failed)]
    text = render(
        "sources/base_ci.md",
        surface=surface.name,
        branch=surface.branch,
        commit=commit,
        failures=list(zip(failed, logs, strict=True)),
        most=LOGS,
    )
    return [NewEvent(failed[0].key(commit), text, thread=commit)]


def _log(forge: Forge, check: Check, commit: str) -> str:
    with suppress(HQError):
        return log_excerpt(forge.log(check, commit))
    return ""
