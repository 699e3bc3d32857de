"""A surface's past and its branches, for the producer."""

from hq_core.base.errors import Refused, Unavailable
from hq_core.base.limits import BROWSED_COMMITS
from hq_core.base.plain_text import one_line
from workers.base.git_command import ANY_EXIT, Git, as_text, git_error
from workers.git.mirror import Mirror

FORMAT = ("--date=short", "--format=%h %ad %an: %s")
Span = tuple[int, int | None]  # the first line and the last, where None is the file's end


def log(mirror: Mirror, commit: str, path: str, pattern: str, span: Span | None) -> str:
    """The newest commits that touch `path`, or those lines of it, and whose message matches."""
    options = [f"-{BROWSED_COMMITS}", *FORMAT]
    options += [f"--grep={pattern}", "-E", "-i"] if pattern else []
    if span:
        return _ask(mirror, "log", *options, f"{_option(span)}:{path}", commit)
    return _ask(mirror, "log", *options, commit, "--", *filter(None, [path]))


def blame(mirror: Mirror, commit: str, path: str, span: Span | None) -> str:
    options = ["--root", "--date=short", *([_option(span)] if span else [])]
    return _ask(mirror, "blame", *options, commit, "--", path)


def branches(mirror: Mirror) -> dict[str, str]:
    """Each name with its commit. The repository is asked, as the mirror holds only the base."""
    place = mirror.location
    listed = Git(mirror.folder, place.env)(
        "ls-remote", "--heads", *place.reached_by("upload-pack"), "--", place.address, ok=ANY_EXIT
    )
    if listed.code:
        raise place.unreachable(listed.errors)
    rows = (line.split("\trefs/heads/") for line in listed.text.split("\n") if line)
    return {name: commit for commit, name in rows}


def fetch_branch(mirror: Mirror, name: str) -> str:
    """Returns its commit."""
    if not (commit := branches(mirror).get(name)):
        raise Refused(f'There is no branch {one_line(name, 100)!r}: show="branches" lists them.')
    if not mirror.take(commit):
        raise Unavailable(f"{mirror.location} did not give the branch {name}.")
    return commit


def _option(span: Span) -> str:
    return f"-L{span[0]},{span[1] or ''}"


def _ask(mirror: Mirror, *arguments: str) -> str:
    reply = mirror.git(*arguments, ok=ANY_EXIT)
    if reply.code:
        raise Refused(f"git cannot show that ({git_error(reply.errors)}): correct it.")
    return as_text(reply.raw).rstrip()
