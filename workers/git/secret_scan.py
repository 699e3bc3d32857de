"""Finding secrets in commits before they leave this machine, with MongoDB's Kingfisher."""

import hashlib
import json
import re
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from hq_core.base import limits
from hq_core.base.errors import Unavailable
from hq_core.rules.delivery.setbacks import Secret
from workers.base.git_command import Git, as_text, git_error
from workers.base.programs import programs_folder
from workers.git.bench import Bench
from workers.git.repository import large_files_in
from workers.sandbox.box import WORKSPACE, Box, Mount

FOUND_SOME = 200
# By default Kingfisher tries each secret on its service, and obeys an agent's `kingfisher:ignore`.
SCAN = (
    "/hq-scan/kingfisher scan files --no-validate --no-update-check --no-ignore --no-dedup --quiet"
    " --max-file-size 0 --rule-cache-dir /hq-scan/rules --format jsonl --output report"
)


def find_secrets(
    bench: Bench, scratch: Path, text: str = "", already_there: str = ""
) -> list[Secret]:
    """Scans each new commit's files and message, and `text`.

    A secret that the base already has is not reported.
    """
    git, work = bench.git, bench.work
    public = [commit for commit in (work.base, already_there) if commit]
    span = (work.tip, *(f"^{commit}" for commit in public))
    large = filter(None, [large_files_in(git, work.base, work.tip)])
    listed = git("rev-list", "--objects", *large, *span).text.split("\n")
    new = [(name, path) for name, gap, path in (row.partition(" ") for row in listed) if gap]
    old = [(f"{commit}:{path}", path) for commit in public for path in {path for _, path in new}]
    messages = git("log", "--format=%B", *span).raw
    with tempfile.TemporaryDirectory(prefix="scan-", dir=scratch) as name:
        files: list[tuple[bool, str]] = []

        def add(is_new: bool, path: str, pieces: Iterable[bytes]) -> None:
            folder = Path(name, "files", str(len(files)))
            folder.mkdir(parents=True)
            # Some rules go by the file's name, and some names (.svg, go.sum) are skipped.
            with (folder / "nameless").open("wb") as file:
                file.writelines(pieces)
            (folder / f"_{PurePosixPath(path).name[-60:]}").hardlink_to(folder / "nameless")
            files.append((is_new, path))

        add(True, "the commit messages", [messages])
        add(True, "the task's title or outcome", [text.encode()])
        for is_new, named in ((True, new), (False, old)):
            for path, pieces in _blobs(git, named):
                add(is_new, path, pieces)
        found = [(files[number], secret) for number, secret in _scan(Path(name))]
    known = {digest for (is_new, _), (_, _, digest) in found if not is_new}
    secrets = {
        Secret(kind, path, line, digest)
        for (_, path), (kind, line, digest) in found
        if digest not in known
    }
    return sorted(secrets, key=lambda secret: (secret.path, secret.line, secret.kind))


def _blobs(git: Git, named: list[tuple[str, str]]) -> Iterator[tuple[str, Iterator[bytes]]]:
    """Each path with its content, in pieces that must be read before the next path is."""
    asked = "".join(f"{name}\n" for name, _ in named).encode()
    with tempfile.TemporaryFile(dir=git.folder) as replies:
        git("cat-file", "--batch=%(objectsize) %(objecttype)", feed=asked, into=replies)
        replies.seek(0)
        for _, path in named:
            size, _, kind = as_text(replies.readline()).strip().rpartition(" ")
            if kind in ("blob", "tree"):
                end = replies.tell() + int(size)
                if kind == "blob":
                    starts = range(replies.tell(), end, limits.MIB)
                    yield path, map(replies.read, [min(limits.MIB, end - at) for at in starts])
                replies.seek(end + 1)


def _scan(folder: Path) -> Iterable[tuple[int, tuple[str, int, str]]]:
    from kingfisher import get_binary_path  # type: ignore[import-untyped]

    rules = programs_folder() / "secret-rules"  # compiling them takes seconds
    rules.mkdir(mode=0o700, parents=True, exist_ok=True)
    mounts = (
        Mount(folder, WORKSPACE, True),
        Mount(Path(get_binary_path()), "/hq-scan/kingfisher"),
        Mount(rules, "/hq-scan/rules", True),
    )
    outcome = Box(mounts=mounts, plain=True).run(SCAN, timeout=limits.GIT_TIME)
    if outcome.exit_code not in (0, FOUND_SOME):
        raise Unavailable(f"The scan for secrets failed ({git_error(outcome.output)}): try again.")
    for row in map(json.loads, (folder / "report").read_bytes().splitlines()):
        if finding := row.get("finding"):
            number = re.findall(r"files/(\d+)/", finding["path"])[0]
            digest = hashlib.sha256(finding["snippet"].encode()).hexdigest()[:16]
            yield int(number), (row["rule"]["name"], finding["line"], digest)
