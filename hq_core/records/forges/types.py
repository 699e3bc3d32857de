"""What a forge shows, in terms that fit each of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum


class Verdict(StrEnum):
    RUNNING = "running"
    PASSED = "passed"
    FAILED = "failed"


@dataclass(frozen=True)
class Check:
    name: str
    verdict: Verdict
    url: str = ""
    detail: str = ""
    job: int | None = None  # where the forge itself keeps a log

    def key(self, commit: str) -> str:
        return f"check {commit} {self.name}"


@dataclass(frozen=True)
class Remark:
    key: str
    text: str
    place: str = ""  # path:line


class Stance(StrEnum):
    APPROVES = "approves"
    OBJECTS = "objects"
    DISMISSED = "dismissed"
    COMMENTS = "comments"


@dataclass(frozen=True)
class Review:
    """What one person said at one time. A comment in the conversation is a review of its own."""

    key: str
    author: str
    stance: Stance
    text: str = ""
    remarks: Sequence[Remark] = ()


@dataclass(frozen=True)
class Pull:
    number: int
    url: str
    head: str
    base: str  # a branch's name
    is_open: bool
    merge_commit: str = ""  # set once it is merged
    branch: str = ""  # empty if that is in a fork
    is_draft: bool = False
    is_weighed: bool = True  # the forge has worked out whether it merges
    is_behind: bool = False  # and may not merge until it holds the base
    is_blocked: bool = False  # by branch protection


@dataclass(frozen=True)
class PullState:
    pull: Pull
    checks: Sequence[Check] = ()
    reviews: Sequence[Review] = ()  # oldest first
    has_a_say: Mapping[str, bool] = field(default_factory=dict)  # by a review's key
