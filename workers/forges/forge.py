"""What HQ asks of a forge. This holds what GitHub and Gitea do alike."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, ClassVar
from urllib.parse import quote

from hq_core.base.errors import Refused
from hq_core.records.forges.types import Check, Pull, Review, Stance
from workers.base.git_address import Address
from workers.forges.api import Api, Declined
from workers.forges.replies import AuthoredReply, CommentReply, PullReply, ReviewReply, StatusReply

LOG_BYTES = 256 * 1024
STANCES = {
    "APPROVED": Stance.APPROVES,
    "CHANGES_REQUESTED": Stance.OBJECTS,
    "REQUEST_CHANGES": Stance.OBJECTS,
    "DISMISSED": Stance.DISMISSED,
    "COMMENTED": Stance.COMMENTS,
    "COMMENT": Stance.COMMENTS,
}


def by_preference(methods: Iterable[str], *, squash: bool) -> list[str]:
    return sorted(methods, key=lambda method: (method == "squash") != squash)


class Behind(Refused):
    """The branch must hold the base before it may merge."""


class Forge(ABC):
    title: ClassVar[str]
    token_advice: ClassVar[str]  # may name {site}
    page: ClassVar[tuple[str, int]]

    def __init__(self, address: Address, token: str, cache: Path | None = None) -> None:
        self.address, self.root = address, f"/repos/{address.repository}"
        self.api = Api(self.api_url(address.site), token, self.page, cache)

    def close(self) -> None:
        self.api.close()

    @staticmethod
    @abstractmethod
    def api_url(site: str) -> str: ...

    @abstractmethod
    def find_pull(self, branch: str, base: str) -> Pull | None:
        """The branch's pull request, in any state."""

    @abstractmethod
    def can_write(self, login: str) -> bool: ...

    @abstractmethod
    def log(self, check: Check, commit: str) -> str:
        """The end of a job's log; empty where the forge keeps none."""

    @abstractmethod
    def merge(self, number: int, head: str, title: str, *, squash: bool = False) -> None:
        """Merges only if the branch is still at `head`, by a method that the repository allows.

        Squashing is the first choice with `squash`, and the last without.
        """

    @abstractmethod
    def attachments(self, said: AuthoredReply) -> dict[str, str]:
        """The names of an issue's or a comment's files, by their addresses on the forge itself."""

    @abstractmethod
    def _reviews(self, number: int, listed: Sequence[ReviewReply]) -> list[Review]: ...

    def require_rights(self) -> None:
        """Tries the token's rights with a pull request from a branch to itself.

        The forge always turns that down, so nothing changes.
        """
        name = f"{self.address.repository} on {self.api.host}"
        advice = self.token_advice.format(site=self.address.site)
        expected = {422}
        try:
            repository = self.api.get(self.root)
            if repository.get("empty") or repository.get("size") == 0:
                expected |= {404, 409}  # It may have no branch yet.
            if repository.get("archived"):
                raise Refused(f"{name} is archived: restore it there first.")
            if not repository.get("permissions", {}).get("push"):
                raise Refused(f"The token's account cannot write to {name}: give it write access.")
            branch = repository["default_branch"]
            self.checks(branch)
            self.api.send("POST", f"{self.root}/pulls", title="HQ", head=branch, base=branch)
        except Declined as declined:
            if declined.status not in expected:
                raise Refused(
                    f"The token does not give HQ what it needs of {name} ({declined.said}). "
                    f"Check the address. {advice}"
                ) from None

    def pull(self, number: int) -> Pull:
        return self._pull(self.api.get(f"{self.root}/pulls/{number}"))

    def open_pull(self, branch: str, base: str, title: str, body: str) -> Pull:
        """Looks for the pull request first, so that a lost reply does not lead to a second one."""
        return self.find_pull(branch, base) or self._pull(
            self.api.send(
                "POST", f"{self.root}/pulls", head=branch, base=base, title=title, body=body
            )
        )

    def edit_pull(self, number: int, **changes: str) -> None:
        self.api.send("PATCH", f"{self.root}/pulls/{number}", **changes)

    def checks(self, commit: str) -> list[Check]:
        # The combined state is no use: it reads "pending" when there is no CI at all.
        statuses = self.api.pages(f"{self.root}/commits/{commit}/status", "statuses")
        return [StatusReply(**each).check() for each in statuses]

    def reviews(self, number: int) -> list[Review]:
        """The pull request's reviews, without drafts."""
        listed = [ReviewReply(**r) for r in self.api.pages(f"{self.root}/pulls/{number}/reviews")]
        return self._reviews(number, [each for each in listed if each.state in STANCES]) + [
            Review(f"comment {each.id}", each.author, Stance.COMMENTS, each.body or "")
            for each in self.comments(number)
        ]

    def comments(self, number: int) -> list[CommentReply]:
        listed = self.api.pages(f"{self.root}/issues/{number}/comments")
        return [CommentReply(**each) for each in listed]

    def _permits_writing(self, login: str) -> bool:
        rights = self.api.find(f"{self.root}/collaborators/{quote(login, safe='')}/permission")
        return bool(rights) and rights["permission"] in ("write", "admin", "owner")

    def _is_mergeability_known(self, reply: PullReply) -> bool:
        return reply.mergeable is not None

    def _pull(self, raw: dict[str, Any]) -> Pull:
        reply = PullReply(**raw)
        return Pull(
            number=reply.number,
            url=reply.html_url,
            head=reply.head,
            base=reply.base,
            is_open=reply.state == "open",
            # Until the merge, GitHub's merge commit is only a trial commit.
            merge_commit=reply.merge_commit_sha or "" if reply.merged_at else "",
            branch=reply.branch if reply.source == reply.target else "",
            is_draft=reply.draft,
            is_weighed=self._is_mergeability_known(reply),
            is_behind=reply.mergeable_state == "behind",
            is_blocked=reply.mergeable_state == "blocked",
        )
