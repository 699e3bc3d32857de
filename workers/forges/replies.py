"""The parts of a reply that HQ reads. GitHub and Gitea mostly name them alike."""

from datetime import datetime

from pydantic import AliasChoices, AliasPath, BaseModel, Field

from hq_core.records.forges.types import Check, Remark, Verdict

STATUS_VERDICTS = {"pending": Verdict.RUNNING, "failure": Verdict.FAILED, "error": Verdict.FAILED}
# Copilot's reviews carry the first login, and their inline comments the second.
SECOND_LOGINS = {"copilot-pull-request-reviewer[bot]": "Copilot"}


def logins_of(author: str) -> set[str]:
    return {author, SECOND_LOGINS.get(author, author)}


class Asset(BaseModel):
    name: str
    uuid: str


class AuthoredReply(BaseModel):
    id: int
    author: str = Field("ghost", validation_alias=AliasPath("user", "login"))
    body: str | None = None
    updated_at: str = ""
    assets: list[Asset] | None = None  # only on Gitea


class CommentReply(AuthoredReply):
    created_at: datetime


class InlineReply(AuthoredReply):
    pull_request_review_id: int | None = None
    path: str
    line: int | None = Field(None, validation_alias=AliasChoices("line", "position"))

    def remark(self) -> Remark:
        place = f"{self.path}:{self.line}" if self.line else self.path
        return Remark(f"inline {self.id}", self.body or "", place)


class ReviewReply(AuthoredReply):
    state: str
    dismissed: bool = False
    comments_count: int = 0


class StatusReply(BaseModel):
    context: str
    state: str = Field(validation_alias=AliasChoices("state", "status"))
    description: str | None = None
    target_url: str | None = None

    def check(self) -> Check:
        verdict = STATUS_VERDICTS.get(self.state, Verdict.PASSED)
        return Check(self.context, verdict, self.target_url or "", self.description or "")


class PullReply(BaseModel):
    number: int
    html_url: str
    state: str
    head: str = Field(validation_alias=AliasPath("head", "sha"))
    base: str = Field(validation_alias=AliasPath("base", "ref"))
    branch: str = Field("", validation_alias=AliasPath("head", "ref"))
    source: str = Field("", validation_alias=AliasPath("head", "repo", "full_name"))
    target: str = Field("", validation_alias=AliasPath("base", "repo", "full_name"))
    merged_at: str | None = None
    merge_commit_sha: str | None = None
    draft: bool = False
    mergeable: bool | None = None
    mergeable_state: str = ""


class Label(BaseModel):
    name: str


class IssueReply(AuthoredReply):
    number: int
    title: str
    html_url: str
    created_at: datetime
    labels: list[Label | str] | None = None
    comments: int = 0
    pull_request: object = None
