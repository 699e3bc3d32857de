"""The files of a change, each with its kind and size."""

import posixpath
from collections.abc import Iterable
from enum import StrEnum
from typing import Literal

from pydantic import BaseModel


class PathKind(StrEnum):
    """In the order in which a diff is best read."""

    CHECK = "check"  # a script that a check runs, or a tool's configuration
    TEST = "test"  # with its fixtures and snapshots
    CODE = "code"
    GENERATED = "generated"  # lock files too


class ChangedFile(BaseModel, frozen=True, defer_build=True):
    path: str
    kind: PathKind
    status: Literal["added", "edited", "renamed", "deleted"]
    added: int | None  # lines; None for a binary file
    removed: int | None
    was: str = ""  # its path before a rename
    holds_tests: bool = False  # it is code with tests inside, as in Rust


def new_tests(files: Iterable[ChangedFile]) -> list[ChangedFile]:
    return [each for each in files if each.kind is PathKind.TEST and each.status != "deleted"]


def may_weaken(files: Iterable[ChangedFile]) -> list[ChangedFile]:
    """A new test takes nothing from the old ones, but new configuration can switch them off."""
    return [
        each
        for each in files
        if each.kind is PathKind.CHECK
        or (
            each.kind is PathKind.TEST
            and (each.status != "added" or posixpath.basename(each.path) == "conftest.py")
        )
    ]
