"""GitHub, and GitHub Enterprise Server."""

import re
from collections import defaultdict
from collections.abc import Sequence
from urllib.parse import unquote

from hq_core.base.errors import Refused
from hq_core.records.forges.types import Check, Pull, Review
from workers.base.git_address import GITHUB
from workers.forges.api import Declined, NotYet
from workers.forges.check_runs import current_check_runs
from workers.forges.forge import LOG_BYTES, STANCES, Forge, by_preference
from workers.forges.replies import AuthoredReply, InlineReply, ReviewReply, logins_of

METHODS = {
    "merge": "allow_merge_commit",
    "squash": "allow_squash_merge",
    "rebase": "allow_rebase_merge",
}
# A branch's rules can forbid a method that the repository allows.
WRONG_METHOD = re.compile("merges? (commits )?are not allowed|not contain merge commits", re.I)
# The token goes with the request, so the name must not be able to lead to another page.
UPLOAD = r"/user-attachments/(?:assets|files/[0-9]+)/(\w(?:\.?(?:[\w+-]|%(?!2[ef]|5c)\w\w))*)"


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
        return super().checks(commit) + current_check_runs(self.api, self.root, commit)

    def attachments(self, said: AuthoredReply) -> dict[str, str]:
        """GitHub lists none: an upload is a link in the text."""
        links = re.finditer(re.escape(self.address.site) + UPLOAD, said.body or "", re.I)
        return {link[0]: unquote(link[1]) for link in links}

    def log(self, check: Check, commit: str) -> str:
        if check.job is None:
            return ""
        return self.api.tail(f"{self.root}/actions/jobs/{check.job}/logs", LOG_BYTES)

    def can_write(self, login: str) -> bool:
        return not login.endswith("[bot]") and self._permits_writing(login)

    def merge(self, number: int, head: str, title: str, *, squash: bool = False) -> None:
        repository = self.api.get(self.root)
        refusal = Refused(f"{self.address.repository} allows no way to merge: turn one on.")
        allowed = (name for name, flag in METHODS.items() if repository.get(flag, True))
        for method in by_preference(allowed, squash=squash):
            try:
                self.api.send(
                    "PUT",
                    f"{self.root}/pulls/{number}/merge",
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
        logins, remarks = {r.id: logins_of(r.author) for r in listed}, defaultdict(list)
        for raw in self.api.pages(f"{self.root}/pulls/{number}/comments") if listed else ():
            inline = InlineReply(**raw)
            review = inline.pull_request_review_id
            if review in logins and inline.author in logins[review]:
                remarks[review].append(inline.remark())
        return [
            Review(f"review {r.id}", r.author, STANCES[r.state], r.body or "", remarks[r.id])
            for r in listed
        ]
