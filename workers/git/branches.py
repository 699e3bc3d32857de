"""A task's branch at the location, where people may have been at work too."""

import re

from hq_core.base.errors import Refused
from hq_core.records.delivery.work import Work
from workers.base.git_command import ANY_EXIT, Git, as_text, git_error
from workers.git.bench import Bench
from workers.git.mirror import Mirror
from workers.git.repository import (
    bundled,
    commit_id,
    commit_tree,
    is_ancestor,
    merge_trees,
    signature,
)

# What a forge or a CI service runs as soon as it is pushed. A folder's own name matches too,
# as it can be made a link.
CI_PATH = re.compile(
    r"\.(github|gitea|forgejo)(/(workflows|actions)(/.*)?)?"
    r"|\.(circleci|buildkite|woodpecker|semaphore|gitlab/ci)(/.*)?"
    r"|\.(gitlab-ci|woodpecker|drone|travis|cirrus|appveyor)\.(ya?ml|star|jsonnet)"
    r"|(azure-pipelines|bitbucket-pipelines|appveyor|cloudbuild)\.ya?ml|Jenkinsfile",
    re.I | re.S,
)


def head_of(mirror: Mirror, branch: str) -> str:
    """The branch's commit, or an empty text if there is no such branch."""
    place, ref = mirror.location, f"refs/heads/{branch}"
    listed = Git(mirror.folder, place.env)("ls-remote", "--", place.address, ref, ok=ANY_EXIT)
    if listed.code:
        raise place.unreachable(listed.errors)
    rows = (line.split("\t") for line in listed.text.splitlines())
    return next((commit for commit, name in rows if name == ref), "")


def require_push_access(mirror: Mirror, base: str) -> None:
    """A dry run: the location checks the right to push, and nothing is sent."""
    place = mirror.location
    tried = Git(mirror.folder, place.env)(
        "--git-dir=.", "push", "--dry-run", "--no-verify", "--", place.address,
        f"{base}:refs/heads/hq/trial",
        ok=ANY_EXIT,
    )  # fmt: skip
    if tried.code:
        raise Refused(
            f"HQ cannot push to {place} ({git_error(tried.errors)}): "
            "give its token or key that right."
        )


def fetch_commit(bench: Bench, mirror: Mirror, commit: str) -> None:
    """Fetches into the bench alone, as the mirror holds only what the base has held."""
    place = mirror.location
    fetched = Git(bench.git.folder, place.env)(
        "--git-dir=.", "fetch", "--quiet", "--no-tags", "--no-auto-maintenance",
        "--no-recurse-submodules", "--", place.address, commit_id(commit),
        ok=ANY_EXIT,
    )  # fmt: skip
    if fetched.code:
        raise place.unreachable(fetched.errors)


def merge_external_commits(
    bench: Bench, theirs: str, base: str, *, replaces: bool
) -> tuple[Work, list[str]]:
    """The work with a person's commits, and the paths that were left with conflict markers."""
    git, tip = bench.git, bench.work.tip
    conflicts: list[str] = []
    if not git("merge-base", theirs, tip, ok=(0, 1)).text:
        raise Refused("Its branch now holds an unrelated history: close the pull request.")
    if replaces or is_ancestor(git, tip, theirs):
        commit = theirs
    else:
        tree, conflicts = merge_trees(git, tip, theirs)
        message = "Merge the commits that were pushed to the pull request"
        commit = commit_tree(git, tree, tip, theirs, message=message, by=signature())
    return bundled(git, git("merge-base", commit, base).text, commit), conflicts


def changed_workflows(bench: Bench, already_there: str = "") -> dict[str, str]:
    """Each CI file that a push would change, with a mark of its new content."""

    def since(commit: str) -> dict[str, str]:
        raw = bench.git("diff-tree", "-r", "-z", "--no-renames", commit, bench.work.tip).records
        rows = zip(map(as_text, raw[::2]), map(as_text, raw[1::2]), strict=True)
        return {path: f"{row.split()[3]} {path}" for row, path in rows if CI_PATH.fullmatch(path)}

    changed = since(bench.work.base)
    new = since(already_there) if changed and already_there else changed
    return {path: mark for path, mark in changed.items() if path in new}


def start_of(bench: Bench, head: str, after: str) -> str:
    """The base just before `head` landed as `after`: by a merge, a squash or a rebase."""
    git = bench.git
    tree, first, *others = git("rev-parse", f"{after}^{{tree}}", f"{after}^@").text.split()
    if others == [head]:
        return first
    # A rebase leaves one commit for each of the branch's. It began at the farthest commit from
    # which a merge of the branch still gives the same files.
    most = git("rev-list", "--count", head, f"^{bench.work.base}").text
    for commit in git("rev-list", "--first-parent", f"-{most}", first).text.split():
        if not is_ancestor(git, bench.work.base, commit):
            break
        if merge_trees(git, commit, head) != (tree, []):
            break
        first = commit
    return first
