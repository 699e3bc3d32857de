"""What one folder holds, from a bounded look at its names and its last commits."""

import os
import re
import subprocess
from collections import Counter, deque
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path

from hq_core.exchange.files import IN_A_PROJECT
from workers.base.git_address import address_of

ENTRIES = 400
DEPTH = 3
ABANDONED_AFTER = timedelta(days=365)
TRIAL_COMMITS = 3
TRIAL_LEFT_FOR = timedelta(days=30)

_ENDINGS = {
    "code": "py js jsx mjs ts tsx go rs c h cc cpp hpp java kt swift rb php cs sh sql lua ex exs "
    "scala dart vue svelte tf ipynb zig hs clj r",
    "content": "html css png jpg jpeg gif svg webp mp3 mp4 mov psd pdf docx pptx mdx tex epub",
    "notes": "md markdown txt org rst",
}
KINDS = {f".{ending}": kind for kind, listed in _ENDINGS.items() for ending in listed.split()}
MANIFESTS = {"pyproject.toml", "package.json", "go.mod", "cargo.toml", "pom.xml", "gemfile"}
SITES = {"_config.yml", "hugo.toml", "mkdocs.yml", "book.toml", "_posts", "posts", "articles"}
VENDORED = {"node_modules", "venv", "vendor", "target", "dist", "build", "__pycache__"}
TRIAL_NAME = re.compile(
    r"(?i)(?:^|[-_. ])(?:tmp|temp|try|trial|test|scratch|playground|experiments?|poc|spike)"
    r"(?:$|[-_. \d])"
)
LIST_NAME = re.compile(
    r"(?i)(?:(?:.*[-_. ])?(?:to-?dos?|tasks|backlog|checklist|задачи)|roadmap|issues)"
    r"\.(?:md|markdown|txt|csv|tsv)|todo"
)


@dataclass
class Folder:
    path: Path
    holds: str = "other"
    why: str = ""
    is_repository: bool = False
    last_change: datetime | None = None
    lists: list[Path] = field(default_factory=list)
    remote: str | None = None


def inspect_folder(path: Path, now: datetime) -> Folder:
    folder = Folder(path, is_repository=os.path.lexists(path / ".git"))
    kinds, top, newest = _walk(folder)
    commits = _commit_times(path) if folder.is_repository else []
    # A fresh clone gives every file today's date, so commits are the better witness.
    if changed := max(commits, default=newest):
        with suppress(ValueError, OverflowError):
            folder.last_change = datetime.fromtimestamp(changed, UTC)
    folder.lists.sort()
    # Unlike `Path.is_file`, this never raises.
    folder.lists[:0] = list(filter(os.path.isfile, (path / name for name in IN_A_PROJECT)))[:1]
    folder.remote = _remote(path)
    kind, idle = _kind(kinds, top), now - (folder.last_change or now)
    if idle > ABANDONED_AFTER:
        folder.holds, folder.why = "abandoned", f"{kind}, unchanged for {idle.days} days"
    elif 0 < len(commits) <= TRIAL_COMMITS and idle > TRIAL_LEFT_FOR and not folder.remote:
        folder.holds, folder.why = "trial", f"{kind}, left after {len(commits)} commit(s)"
    elif TRIAL_NAME.search(path.name) and len(commits) <= TRIAL_COMMITS:
        folder.holds, folder.why = "trial", f"{kind}, and named like one"
    else:
        folder.holds = kind
        folder.why = folder.why or ", ".join(f"{n} {name}" for name, n in kinds.most_common())
    return folder


def _kind(kinds: Counter[str], top: set[str]) -> str:
    if ".obsidian" in top:
        return "notes"
    if top & SITES and kinds["code"] <= kinds["notes"] + kinds["content"]:
        return "content"
    if (top & MANIFESTS) or kinds["code"] * 4 > kinds.total():
        return "code"
    known = Counter({kind: kinds[kind] for kind in ("content", "notes") if kinds[kind]})
    return known.most_common(1)[0][0] if known else "other" if kinds else "empty"


def _walk(folder: Folder) -> tuple[Counter[str], set[str], float]:
    """Nearest files first. Links are not followed."""
    kinds: Counter[str] = Counter()
    top: set[str] = set()
    waiting, seen, newest = deque([(str(folder.path), 0)]), 0, 0.0
    while waiting and seen < ENTRIES:
        place, depth = waiting.popleft()
        try:
            with os.scandir(place) as entries:
                for entry in entries:
                    seen, name = seen + 1, entry.name.lower()
                    if not depth:
                        top.add(name)
                    elif seen > ENTRIES:
                        break
                    if name.startswith(".") or name in VENDORED:
                        continue
                    if entry.is_dir(follow_symlinks=False):
                        waiting += [(entry.path, depth + 1)] if depth < DEPTH else []
                    elif entry.is_file(follow_symlinks=False):
                        kinds[KINDS.get(name[name.rfind(".") :], "other")] += 1
                        newest = max(newest, entry.stat().st_mtime)
                        if LIST_NAME.fullmatch(name):
                            folder.lists.append(Path(entry.path))
        except OSError as failure:
            folder.why = f"cannot be read in full: {failure.strerror}"
    return kinds, top, newest


def _commit_times(path: Path) -> list[float]:
    """`rev-list` writes nothing, and runs nothing that the repository's config names."""
    command = ["git", "--git-dir", str(path / ".git"), "rev-list", "--timestamp", "HEAD"]
    env = {"PATH": os.environ.get("PATH", os.defpath), "GIT_NO_LAZY_FETCH": "1"}
    try:
        done = subprocess.run(
            [*command, f"--max-count={TRIAL_COMMITS + 1}", "--"],
            env=env, stdin=subprocess.DEVNULL, capture_output=True, timeout=10,
        )  # fmt: skip
    except (OSError, subprocess.TimeoutExpired):
        return []
    return [float(line.split()[0]) for line in done.stdout.splitlines()]


def _remote(path: Path) -> str | None:
    """The web address of `origin`, without any password that it holds."""
    try:
        config = (path / ".git" / "config").read_text(encoding="utf-8", errors="replace")
    except OSError:
        return None
    origin = re.search(r'\[remote "origin"\][^\[]*?\burl\s*=\s*(\S+)', config)
    found = address_of(origin[1]) if origin and ":" in origin[1] else None
    return f"{found.site}/{found.repository}" if found and found.repository else None
