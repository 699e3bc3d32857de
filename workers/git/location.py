"""A surface's own repository, at a path or a URL, reached as its owner would reach it."""

import os
import pwd
import re
import shlex
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit

from hq_core.base.errors import Refused, Unavailable
from workers.base.git_command import (
    ANY_EXIT,
    QUIET_SETTINGS,
    Git,
    as_options,
    git_error,
    owners_environment,
    redacted,
    require_git,
)
from workers.git.errors import NoCommit
from workers.git.refs import mark_of_tags, read_ref, shared_folder

URL = re.compile(r"(https?|ssh|git|git\+ssh)://[^-]|[^/:]+:(?!:|//)")
USUAL_BRANCHES = ("main", "master")


class Location:
    def __init__(self, address: str, env: Mapping[str, str] | None = None) -> None:
        if not address.startswith("/") and (address.startswith("-") or not URL.match(address)):
            raise Refused(f"{redacted(address)!r} is no git address: give a path or a git URL.")
        self.address = address
        self.path = Path(address) if address.startswith("/") else None
        self.access = dict(env or {})
        self.env = {**owners_environment(), **self.access}

    def __str__(self) -> str:
        return redacted(self.address)

    def inside(self, folder: Path) -> Git:
        """git in one of a local repository's own folders."""
        return Git(folder, self.env, self._as_repository_user())

    def reached_by(
        self, service: str, *config: str, env: Mapping[str, str] | None = None
    ) -> list[str]:
        """The option that starts a local repository's `upload-pack` or `receive-pack`."""
        if not self.path:
            return []
        if not (self.path / ".git").exists():
            # A submodule that was put away still names its folder, which git would fail to enter.
            env = {"GIT_WORK_TREE": ".", **(env or {})}
        variables = ["env", *(f"{name}={value}" for name, value in env.items())] if env else []
        git = ["git", *as_options(*QUIET_SETTINGS, *config), service]
        return [f"--{service}={shlex.join([*self._as_repository_user(), *variables, *git])}"]

    def hand_over(self, made: Path) -> None:
        """Gives what root has made in a local repository to that repository's user."""
        if self.path and os.geteuid() == 0:
            owner = self.path.stat()
            os.lchown(made, owner.st_uid, owner.st_gid)

    def unreachable(self, errors: str) -> Unavailable:
        return Unavailable(
            f"Could not reach {self} ({git_error(errors)}): check the address, and that "
            "git can use it from this account with no prompt for a password."
        )

    def peek(self, branch: str) -> tuple[str, str]:
        """A local branch's commit and a mark of the tags. Both are empty if only git can tell."""
        if self.path:
            with suppress(OSError, ValueError):
                folder = shared_folder(self.path)
                if commit := read_ref(folder, f"refs/heads/{branch}"):
                    return commit, mark_of_tags(folder)
        return "", ""

    def _as_repository_user(self) -> list[str]:
        """Root acts as the repository's user: it leaves no file of root's, and runs no filter."""
        if not self.path or os.geteuid() != 0 or not self.path.exists():
            return []
        owner = self.path.stat()
        if owner.st_uid == 0:
            return []
        try:
            home, groups = pwd.getpwuid(owner.st_uid).pw_dir, "--init-groups"
        except KeyError:
            home, groups = "/nonexistent", "--clear-groups"
        become = ["setpriv", f"--reuid={owner.st_uid}", f"--regid={owner.st_gid}", groups]
        return [*become, "env", "-u", "XDG_CONFIG_HOME", "-u", "GIT_CONFIG_GLOBAL", f"HOME={home}"]


def inspect(location: str, env: Mapping[str, str] | None = None) -> tuple[str, str]:
    """The location as an absolute path or a URL, and its default branch."""
    require_git()
    place = Location(normalised(location.strip()), env)
    listing = Git(Path("/"), place.env)(
        "ls-remote", "--symref", *place.reached_by("upload-pack"), "--", place.address,
        "HEAD", "refs/heads/*", *(["refs/remotes/origin/HEAD"] if place.path else []),
        ok=ANY_EXIT,
    )  # fmt: skip
    if listing.code:
        raise place.unreachable(listing.errors)
    commits = {
        name: commit for commit, name in re.findall(r"^(\w+)\trefs/heads/(.+)", listing.text, re.M)
    }
    if not commits:
        raise NoCommit(f"{place} has no commit on any branch: make a first commit there.")
    if any(len(commit) != 40 for commit in commits.values()):
        raise Refused(f"{place} names its objects by SHA-256: HQ needs a SHA-1 repository.")
    points = {ref: to for to, ref in re.findall(r"^ref: (\S+)\t(\S+)", listing.text, re.M)}
    upstream = points.get("refs/remotes/origin/HEAD", "").removeprefix("refs/remotes/origin/")
    current = points.get("HEAD", "").removeprefix("refs/heads/")
    # In a working copy, HEAD is only what the owner happens to be working on today.
    working = place.path and (place.path / ".git").exists() and current not in USUAL_BRANCHES
    usual = USUAL_BRANCHES if working else ()
    for branch in (upstream, *usual, current, *USUAL_BRANCHES, *commits):
        if branch in commits:
            break
    return place.address, branch


def normalised(location: str) -> str:
    if not location or location.startswith("-") or "\0" in location:
        raise Refused(f"{redacted(location)!r} is no git address: give a path or a git URL.")
    if location.startswith("file://"):
        location = unquote(urlsplit(location).path)
    path = Path(os.path.expanduser(location))  # noqa: PTH111 (leaves an unknown `~name` alone)
    if not os.path.isdir(path):  # noqa: PTH112 (false for a name that is too long)
        if URL.match(location) or "://" in location:
            return location.rstrip("/")
        raise Refused(
            f"There is no folder {redacted(location)!r}: give a repository's path or URL."
        )
    path = path.resolve()
    if path.name == ".git":
        path = path.parent
    found = Location(str(path)).inside(path)("rev-parse", "--absolute-git-dir", ok=ANY_EXIT)
    if found.code:
        raise Refused(
            f"{path} is not a git repository that HQ can read ({git_error(found.errors)}): "
            "give the folder that holds .git, or run `git init` and commit there."
        )
    if not (path / ".git").exists() and Path(found.text) != path:
        top = found.text.removesuffix("/.git")
        raise Refused(f"{path} is only a folder inside a repository: give its top, {top}.")
    return str(path)
