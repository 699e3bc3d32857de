"""Gitea. Forgejo has the same API."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from hq_core.base.errors import Refused, Unavailable
from hq_core.records.forges.types import Check, Pull, Review, Stance
from workers.forges.api import Declined, NotYet
from workers.forges.forge import LOG_BYTES, STANCES, Behind, Forge, by_preference
from workers.forges.replies import AuthoredReply, CommentReply, InlineReply, PullReply, ReviewReply

METHODS = {
    "merge": "allow_merge_commits",
    "squash": "allow_squash_merge",
    "rebase-merge": "allow_rebase_explicit",
    "rebase": "allow_rebase",
    "fast-forward-only": "allow_fast_forward_only_merge",
}


class Gitea(Forge):
    title = "Gitea"
    token_advice = (
        "Make a token that can write `repository` and read `issue` at "
        "{site}/user/settings/applications."
    )
    page = ("limit", 50)

    @staticmethod
    def api_url(site: str) -> str:
        return f"{site}/api/v1"

    def require_rights(self) -> None:
        super().require_rights()
        try:
            self.api.get(f"{self.root}/issues", limit=1)
        except Declined:
            advice = self.token_advice.format(site=self.address.site)
            raise Refused(f"The token cannot read a pull request's comments. {advice}") from None

    def find_pull(self, branch: str, base: str) -> Pull | None:
        found = self.api.find(f"{self.root}/pulls/{quote(base, safe='')}/{branch}")
        return self._pull(found) if found else None

    def comments(self, number: int) -> list[CommentReply]:
        listed = self.api.get(f"{self.root}/issues/{number}/comments")  # it has no pages
        return [CommentReply(**each) for each in listed]

    def attachments(self, said: AuthoredReply) -> dict[str, str]:
        folder = f"{self.address.site}/attachments"
        return {f"{folder}/{quote(each.uuid, safe='')}": each.name for each in said.assets or ()}

    def log(self, check: Check, commit: str) -> str:
        if "/actions/runs/" not in check.url:
            return ""
        for job in self.api.pages(f"{self.root}/actions/jobs", "jobs", status="failure"):
            if job["head_sha"] == commit and f"/ {job['name']} (" in check.name:
                return self.api.tail(f"{self.root}/actions/jobs/{job['id']}/logs", LOG_BYTES)
        return ""

    def can_write(self, login: str) -> bool:
        try:
            return self._permits_writing(login)
        except Declined:
            # Only a repository's admin may ask that about others.
            return any(user["login"] == login for user in self.api.get(f"{self.root}/assignees"))

    def merge(self, number: int, head: str, title: str, *, squash: bool = False) -> None:
        repository = self.api.get(self.root)
        allowed = [name for name, flag in METHODS.items() if repository.get(flag)]
        if not allowed:
            raise Refused(f"{self.address.repository} allows no way to merge: turn one on.")
        allowed.sort(key=lambda method: method != repository.get("default_merge_style"))
        try:
            # Gitea ignores GitHub's `sha`, and would merge whatever is there.
            self.api.send(
                "POST",
                f"{self.root}/pulls/{number}/merge",
                Do=by_preference(allowed, squash=squash)[0],
                head_commit_id=head,
                MergeTitleField=title,
            )
        except (Declined, Unavailable) as failure:
            if re.search("behind the base|diverging", str(failure), re.I):
                raise Behind(str(failure)) from None
            if re.search("Please try again later|out of date", str(failure)):
                raise NotYet(str(failure), 1) from None
            raise

    def _is_mergeability_known(self, reply: PullReply) -> bool:
        """After a push, Gitea's `mergeable` reads false for a moment."""
        return bool(reply.mergeable)

    def _reviews(self, number: int, listed: Sequence[ReviewReply]) -> list[Review]:
        reviews = []
        for each in listed:
            path = f"{self.root}/pulls/{number}/reviews/{each.id}/comments"
            inline = (
                [InlineReply(**raw) for raw in self.api.get(path)] if each.comments_count else []
            )
            stance = Stance.DISMISSED if each.dismissed else STANCES[each.state]
            own = [said.remark() for said in inline if said.author == each.author]
            reviews.append(Review(f"review {each.id}", each.author, stance, each.body or "", own))
            # A reply joins the review that it answers, whoever wrote it.
            reviews += [
                Review(f"reply {said.id}", said.author, Stance.COMMENTS, "", [said.remark()])
                for said in inline
                if said.author != each.author
            ]
        return reviews
