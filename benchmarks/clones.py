"""A private clone of 20,000 files with 20,000 commits, against `git worktree add`."""

import itertools
import subprocess
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.rig import median_ms
from workers.git.clone import Clone
from workers.git.mirror import Mirror

FILES = 20_000


def measure() -> dict[str, float]:
    with tempfile.TemporaryDirectory(prefix="hq-bench-") as name:
        root, numbers = Path(name), itertools.count()
        git = ["git", "-C", root / "big"]
        subprocess.run(["git", "init", "-q", "--bare", "-b", "main", root / "big"], check=True)
        subprocess.run([*git, "fast-import", "--quiet"], input=_history(), check=True)
        mirror = Mirror(root / "mirror", str(root / "big"), "main")
        mirror.fetch()

        def clone():
            Clone.make(root / str(next(numbers)), mirror, mirror.fetch(), "task", "HQ")

        def worktree():
            add = ["worktree", "add", "-q", "--detach", root / str(next(numbers)), "main"]
            subprocess.run([*git, *add], check=True)

        turns = [(median_ms(clone, 1), median_ms(worktree, 1)) for _ in range(3)]
    ours, gits = map(median, zip(*turns, strict=True))
    return {"private clone, ms": ours, "git worktree add, ms": gits, "ratio": ours / gits}


def _history():
    def commit(n):
        text = f"value = {n}\n" * 40
        return (
            f"commit refs/heads/main\ncommitter A <a@example.org> {n + 1} +0000\ndata 1\nx\n"
            f"M 644 inline src/{n % 30}/{n % 29}/{n}.py\ndata {len(text)}\n{text}\n"
        )

    return "".join(map(commit, range(FILES))).encode()
