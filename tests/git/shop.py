"""An owner's repository, and an agent at work on clones of it."""

import os
import subprocess
from datetime import timedelta
from itertools import count

from workers.git.bench import Bench
from workers.git.clone import Clone
from workers.git.mirror import Mirror
from workers.git.repository import signature
from workers.sandbox.box import WORKSPACE, Box, Mount

COMMIT = "git add -A && git commit -qm change"
FIX = f"echo accepted > pay.conf && {COMMIT}"


def sh(folder, script):
    done = subprocess.run(
        ["bash", "-ec", script],
        cwd=folder,
        env=os.environ | signature("Someone", "someone@example.com"),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.rstrip()


def inside(clone, script):
    box = Box(mounts=(Mount(clone.path, WORKSPACE, True), *clone.mounts))
    outcome = box.run(f"set -e; {script}", timeout=timedelta(seconds=60))
    assert outcome.passed, outcome.output
    return outcome.output.rstrip()


class Shop:
    def __init__(self, root, branch="main"):
        self.root, self.path, self._numbers = root, root / "моя лавка", count()
        self.path.mkdir()
        self.sh(f"git init -qb {branch}; echo declined > pay.conf; echo notes > notes.txt")
        self.sh(f"echo '*.log' > .gitignore; {COMMIT}")
        self.mirror = Mirror(root / "the mirror", str(self.path), branch)

    def sh(self, script):
        return sh(self.path, script)

    def head(self):
        return self.sh("git rev-parse HEAD")

    def clone(self, work=None):
        folder = self.root / f"clone {next(self._numbers)}"
        return Clone.make(folder, self.mirror, self.mirror.fetch(), "hq/t1", "coder-1", work)

    def work(self, script=FIX, test_only=(), made_by_setup=()):
        clone = self.clone()
        clone.keeper.keep_out(test_only, made_by_setup)
        inside(clone, script)
        return clone.snapshot("Unfinished")

    def bench(self, work):
        return Bench.open(self.root / "scratch", self.mirror, work)

    def changed(self, work):
        with self.bench(work) as bench:
            return bench.change().paths

    def land(self, work, message="Accept cards"):
        with self.bench(work) as bench:
            combined = bench.combine(self.mirror.fetch(), message)
            bench.land(combined)
            return combined
