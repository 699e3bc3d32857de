"""GitHub, and GitHub Enterprise Server."""

import re
from collections import defaultdict
from collections.abc import Sequence
from urllib.parse import quote

from pydantic import AliasPath, BaseModel, Field

from hq_core.errors import Refused
from hq_core.forges.sight import Check, Pull, Review, Verdict
from workers.forges.address import GITHUB
from workers.forges.api import Declined, NotYet
from workers.forges.forge import LOG_BYTES, STANCES, Forge, by_preference
from workers.forges.replies import InlineReply, ReviewReply

METHODS = {
    "merge": "allow_merge_commit",
    "squash": "allow_squash_merge",
    "rebase": "allow_rebase_merge",
}
# A branch's rules can forbid a method that the repository allows.
WRONG_METHOD = re.compile("merges? (commits )?are not allowed|not contain merge commits", re.I)


class CheckRunReply(BaseModel):
    id: int
    name: str
    conclusion: str | None
    html_url: str | None
    app: str = Field("", validation_alias=AliasPath("app", "slug"))
    summary: str | None = Field(None, validation_alias=AliasPath("output", "summary"))
    text: str | None = Field(None, validation_alias=AliasPath("output", "text"))

    def check(self) -> Check:
        passed = self.conclusion in ("success", "neutral", "skipped")
        ended = Verdict.PASSED if passed else Verdict.FAILED
        return Check(
            self.name,
            ended if self.conclusion else Verdict.RUNNING,
            self.html_url or "",
            "\n".join(filter(None, (self.conclusion, self.summary, self.text))),
            self.id if self.app == "github-actions" else None,
        )


class GitHub(Forge):
    title = "GitHub"
    token_advice = "Make a classic token with `repo` and `workflow` at {site}/settings/tokens."
    page = ("per_page", 100)

    @staticmethod
    def api_url(site: str) -> str:
        return "https://api.github.com" if site == GITHUB else f"{site}/api/v3"

    def find_pull(self, branch: str, base: str) -> Pull | None:
        owner = self.address.repository.partition("/")[0]
        found = self.api.get(f"{self.root}/pulls", state="all", head=f"{owner}:{branch}")
        return self._pull(found[0]) if found else None

    def checks(self, commit: str) -> list[Check]:
        runs = self.api.pages(f"{self.root}/commits/{commit}/check-runs", "check_runs")
        return super().checks(commit) + [CheckRunReply(**each).check() for each in runs]

    def log(self, check: Check, commit: str) -> str:
        if check.job is None:
            return ""
        return self.api.tail(f"{self.root}/actions/jobs/{check.job}/logs", LOG_BYTES)

    def can_write(self, login: str) -> bool:
        return not login.endswith("[bot]") and self._permits_writing(quote(login, safe=""))

    def merge(self, number: int, head: str, title: str, *, squash: bool = False) -> None:
        repository = self.api.get(self.root)
        refusal = Refused(f"{self.address.repository} allows no way to merge: turn one on.")
        allowed = (name for name, flag in METHODS.items() if repository.get(flag, True))
        for method in by_preference(allowed, squash=squash):
            try:
                self.api.send(
                    *("PUT", f"{self.root}/pulls/{number}/merge"),
                    sha=head,
                    merge_method=method,
                    commit_title=title,
                )
                return
            except Declined as declined:
                if declined.status == 409 or "branch was modified" in declined.said:
                    raise NotYet(str(declined), 2) from None
                if not WRONG_METHOD.search(declined.said):
                    raise
                refusal = declined
        raise refusal

    def _reviews(self, number: int, listed: Sequence[ReviewReply]) -> list[Review]:
        remarks = defaultdict(list)
        for raw in self.api.pages(f"{self.root}/pulls/{number}/comments") if listed else ():
            inline = InlineReply(**raw)
            remarks[inline.pull_request_review_id, inline.author].append(inline.remark())
        return [
            Review(
                f"review {r.id}", r.author, STANCES[r.state], r.body or "", remarks[r.id, r.author]
            )
            for r in listed
        ]
