"""GitHub's check runs on a commit, without those that a later run has superseded.

GitHub drops an older run only within its own check suite, and each start of a workflow is a new
suite. So a run that was cancelled, or that failed, stays listed beside its successor.
"""

from collections.abc import Sequence

from pydantic import AliasPath, BaseModel, Field

from hq_core.records.forges.types import Check, Verdict
from workers.forges.api import Api, Declined

ACTIONS = "github-actions"
CUT_SHORT = ("cancelled", "stale")


class CheckRunReply(BaseModel):
    id: int
    name: str
    conclusion: str | None
    html_url: str | None
    app: str = Field("", validation_alias=AliasPath("app", "slug"))
    suite: int | None = Field(None, validation_alias=AliasPath("check_suite", "id"))
    summary: str | None = Field(None, validation_alias=AliasPath("output", "summary"))
    text: str | None = Field(None, validation_alias=AliasPath("output", "text"))

    @property
    def verdict(self) -> Verdict:
        if self.conclusion is None:
            return Verdict.RUNNING
        passed = self.conclusion in ("success", "neutral", "skipped")
        return Verdict.PASSED if passed else Verdict.FAILED

    def check(self) -> Check:
        return Check(
            self.name,
            self.verdict,
            self.html_url or "",
            "\n".join(filter(None, (self.conclusion, self.summary, self.text))),
            self.id if self.app == ACTIONS else None,
        )


class WorkflowRunReply(BaseModel):
    id: int
    workflow_id: int
    event: str
    conclusion: str | None
    check_suite_id: int

    def supersedes(self, other: "WorkflowRunReply") -> bool:
        """Runs for a push and for a pull request test different trees, so each one counts."""
        is_later = self.workflow_id == other.workflow_id and self.id > other.id
        return is_later and (self.event == other.event or other.conclusion in CUT_SHORT)


def current_check_runs(api: Api, root: str, commit: str) -> list[Check]:
    listed = api.pages(f"{root}/commits/{commit}/check-runs", "check_runs")
    runs = _without_restarted_jobs([CheckRunReply(**each) for each in listed])
    superseded = _superseded_suites(api, root, commit, [run for run in runs if run.app == ACTIONS])
    return [run.check() for run in runs if run.suite not in superseded]


def _without_restarted_jobs(runs: Sequence[CheckRunReply]) -> list[CheckRunReply]:
    """Two workflows may each have a job of one name, so a name alone excuses no real failure."""
    newest = {(run.app, run.name): run for run in sorted(runs, key=lambda run: run.id)}
    return [r for r in runs if r.conclusion not in CUT_SHORT or r is newest[r.app, r.name]]


def _superseded_suites(api: Api, root: str, commit: str, jobs: Sequence[CheckRunReply]) -> set[int]:
    suites = {job.suite for job in jobs if job.suite}
    if len(suites) < 2 or not any(job.verdict is Verdict.FAILED for job in jobs):
        return set()
    try:
        listed = api.pages(f"{root}/actions/runs", "workflow_runs", head_sha=commit)
    except Declined:  # The token may not read Actions, and then each failure stands.
        return set()
    # A successor counts once its jobs show, or the commit would seem to have none.
    started = [WorkflowRunReply(**each) for each in listed if each.get("check_suite_id") in suites]
    return {old.check_suite_id for old in started if any(new.supersedes(old) for new in started)}
