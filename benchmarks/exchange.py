"""Importing, exporting, backing up and surveying, each through the `hq` command."""

import json
import os
import random
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from hq_admin.servers.postgres import Postgres
from tests.host.admin import HQ, Admin

SIZES = (10_000, 100_000)
REPOSITORIES = 500


def write_export(path: Path, tasks: int) -> None:
    """Epics of twenty. Each task has a comment, and waits for the one before it."""
    chance = random.Random(tasks)
    words = [
        "".join(chance.choices("abcdeilmnoprstu", k=chance.randint(3, 9))) for _ in range(4000)
    ]
    with path.open("w") as file:
        for n in range(tasks):
            ties = [("blocks", n - 1)] if n % 20 > 1 else [("blocks", n - 20)] if n >= 20 else []
            ties += [("parent-child", n - n % 20)] if n % 20 else []
            issue = {
                "id": f"big-{n}",
                "title": " ".join(chance.choices(words, k=7)),
                "description": " ".join(chance.choices(words, k=50)),
                "status": chance.choice(["open", "closed"]),
                "priority": n % 5,
                "issue_type": "task",
                "created_at": "2030-01-02T03:04:05.123456789Z",
                "dependencies": [{"depends_on_id": f"big-{on}", "type": kind} for kind, on in ties],
                "comments": [{"author": "ann", "text": " ".join(chance.choices(words, k=20))}],
            }
            print(json.dumps(issue), file=file)


def timed(admin: Admin, *arguments: str) -> tuple[float, float]:
    """Seconds, and the command's peak memory in MB."""
    start = time.perf_counter()
    command = subprocess.Popen([HQ, *arguments], env=admin.env, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(command.pid, 0)
    assert status == 0, arguments
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def measure() -> dict[str, float]:
    figures = {}
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            admin, export = Admin(Path(folder)), f"{folder}/issues.jsonl"
            write_export(Path(export), size)
            runs = {
                "import": ("import", export),
                "import again": ("import", export),
                "export": ("export", f"{folder}/out"),
                "back up": ("backup", f"{folder}/hq.dump"),
            }
            # As under `hq up`: Postgres is running, and the schema is there.
            with Postgres.of(admin.home).used():
                timed(admin, "migrate")
                for name, arguments in runs.items():
                    seconds, peak = timed(admin, *arguments)
                    figures[f"{name} {size:,} tasks, s"] = seconds
                    figures[f"{name} {size:,} tasks, MB"] = peak
    return figures | {f"survey {REPOSITORIES} repositories, s": _survey()}


def _survey() -> float:
    with tempfile.TemporaryDirectory() as folder:
        first = Path(folder, "projects", "project-0")
        (first / "src").mkdir(parents=True)
        for name in ("TODO.md", *(f"src/part_{n}.py" for n in range(30))):
            (first / name).write_text("- [ ] Ship it\n")
        git = ["git", "-C", str(first), "-c", "user.name=Ann", "-c", "user.email=ann@example.org"]
        for step in (["init", "-q", "--template="], ["add", "."], ["commit", "-qm", "Start"]):
            subprocess.run([*git, *step], check=True)
        for n in range(1, REPOSITORIES):
            shutil.copytree(first, first.with_name(f"project-{n}"), copy_function=os.link)
        return timed(Admin(Path(folder)), "survey", str(first.parent))[0]
