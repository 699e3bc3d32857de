"""Where skills and plugins come from: a folder, or one commit of a git repository."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from hq_core.base.errors import Refused
from workers.base.git_command import ANY_EXIT, Git, redacted
from workers.git.location import URL, Location

# The address of a folder, as GitHub's pages give it.
_PAGE = re.compile(r"(https://github\.com/[^/]+/[^/]+)/(?:tree|blob)/([^/]+)/?(.*)")


@dataclass(frozen=True)
class Source:
    folder: Path
    address: str
    commit: str | None = None
    checkout: Path | None = None  # which no link may leave

    def shown(self, path: Path) -> str:
        return str(path.relative_to(self.checkout.parent) if self.checkout else path)


@contextmanager
def opened(location: str, path: str = "") -> Iterator[Source]:
    """`URL#REF` takes a branch, a tag or a commit. `path` is a folder inside."""
    try:
        if "://" in location or (URL.match(location) and not Path(location).exists()):
            with tempfile.TemporaryDirectory(prefix="hq-source-") as scratch:
                yield _fetched(location, path, Path(scratch).resolve())
        else:
            folder = _folder(Path(location).expanduser() / path, location)
            yield Source(folder, str(folder))
    except OSError as failure:
        raise Refused(f"{failure.filename} cannot be read ({failure.strerror}).") from None


def _fetched(location: str, path: str, scratch: Path) -> Source:
    address, _, ref = location.partition("#")
    if page := _PAGE.fullmatch(address):
        address, ref, path = page[1], ref or page[2], path or page[3]
    place = Location(address.removeprefix("file://"))
    # The folder gets the repository's name, since a nameless skill or plugin takes its folder's.
    name = re.split("[/:]", address.rstrip("/"))[-1].removesuffix(".git").strip(".")
    (checkout := scratch / (name or "source")).mkdir()
    git = Git(checkout)
    git("init", "-q")
    fetched = Git(checkout, place.env)(
        "fetch", "-q", "--depth=1", "--no-tags", *place.reached_by("upload-pack"),
        "--", place.address, ref or "HEAD",
        ok=ANY_EXIT,
    )  # fmt: skip
    if fetched.code:
        raise place.unreachable(fetched.errors)
    # With none of the owner's config, so no filter or hook runs on a stranger's files.
    git("checkout", "-q", "FETCH_HEAD")
    folder = _folder(checkout / path, f"{path} in {redacted(address)}")
    if not folder.is_relative_to(checkout):
        raise Refused(f"{path} leaves the repository: give a folder inside it.")
    named = redacted(address) + (f"#{ref}" if ref else "")
    return Source(folder, named, git("rev-parse", "HEAD").text, checkout)


def _folder(path: Path, named: str) -> Path:
    path = path.parent if path.name == "SKILL.md" else path
    if not path.is_dir():
        raise Refused(f"There is no folder {named}: give a folder or a git URL.")
    return path.resolve()
