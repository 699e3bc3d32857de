"""Moving a branch of the location, from exactly one commit."""

from hq_core.base.errors import Refused
from workers.base.git_command import ANY_EXIT, Git, git_error
from workers.git import lfs
from workers.git.errors import BaseMoved, BranchMoved
from workers.git.location import Location
from workers.git.mirror import Mirror
from workers.git.repository import is_ancestor
from workers.git.working_copy import updated_checkouts


def land(bench: Git, mirror: Mirror, base: str, commit: str) -> None:
    """Fast-forwards the surface's branch. Doing it again, after a lost reply, does nothing."""
    place, branch = mirror.location, mirror.branch
    try:
        if place.path and mirror.fetch() != base:
            raise BranchMoved
        lfs.upload(bench, place, base, commit)
        with updated_checkouts(place, branch, bench, base, commit):
            push(bench, place, branch, commit, base, "receive.denyCurrentBranch=ignore")
    except Refused as refusal:
        now = mirror.fetch()
        if is_ancestor(bench, commit, now):
            return
        if now != base or isinstance(refusal, BranchMoved):
            raise BaseMoved(
                f"{branch} has moved since the work was checked: combine and check it again."
            ) from None
        raise


def push(bench: Git, place: Location, branch: str, commit: str, old: str, *config: str) -> None:
    """Sets the branch only if it is at `old`, or absent when that is empty."""
    ref = f"refs/heads/{branch}"
    pushed = Git(bench.folder, place.env)(
        "--git-dir=.", "push", "--porcelain", "--no-follow-tags", "--recurse-submodules=no",
        f"--force-with-lease={ref}:{old}",
        *place.reached_by("receive-pack", *config),
        "--", place.address, f"{commit}:{ref}",
        ok=ANY_EXIT,
    )  # fmt: skip
    if not pushed.code:
        return
    verdict = next((line for line in pushed.text.splitlines() if line.startswith("!")), "")
    if verdict.endswith("(stale info)"):
        raise BranchMoved(f"{branch} at {place} is not as HQ left it: take in its changes first.")
    if "rejected]" in verdict or (not verdict and "failed to push some refs" in pushed.errors):
        said = pushed.errors.partition("error: failed to push")[0] + verdict.rpartition("]")[2]
        raise Refused(
            f"{place} refused the push to {branch} ({git_error(said)}): settle that there."
        )
    raise place.unreachable(pushed.errors)
