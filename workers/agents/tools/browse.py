"""What the producer can look at. None of it touches an incarnation."""

import hashlib
import re
from pathlib import PurePosixPath
from typing import Any, Literal

from pydantic import Field, field_validator

from hq_core.base.errors import Refused
from hq_core.base.limits import KIB
from hq_core.base.texts import as_data
from hq_core.model.tasks import State
from hq_core.records.delivery.snapshots import latest_snapshot, surface_of, work_of
from hq_core.records.delivery.surfaces import find_surface
from hq_core.records.tasks.records import find_task
from hq_core.rules.team.confinement import confine_on_reading
from hq_core.rules.team.tacts import mark_seen, undecided_items
from workers.agents import prompts
from workers.agents.toolbox import ProducerContext, ProducerTool
from workers.git import history
from workers.git.mirror import Mirror
from workers.sandbox_tools.tools import Read
from workers.workspace.mirrors import change_of, mirror_of

SHOWN_CHARACTERS = 16_000
SEARCHED_BYTES = 256 * KIB
LINES = re.compile(r"L?([0-9]{1,9})(?:([-–:,]|\.\.)L?([0-9]{0,9}))?")


class ShowTask(ProducerTool):
    """Read a task whole; for one at work, its diff so far and recent activity."""

    task: str

    def run(self, context: ProducerContext) -> str:
        job = context.job
        with context.write(wake=False) as (tx, tact):
            task = find_task(tx, self.task, tact.goal_id)
            confine_on_reading(tx, tact, task, undecided_items(tx, tact.id))
            mark_seen(tx, tact, task)
        with job.db.read() as tx:
            snapshot = (
                latest_snapshot(tx, task) if task.state in (State.OPEN, State.WORKING) else None
            )
            work = work_of(tx, snapshot) if snapshot else None
            surface = surface_of(tx, task)
        diff = change_of(job.settings, job.scratch, surface, work).diff if work else ""
        with job.db.read() as tx:
            return prompts.task_for_producer(tx, task.id, context.handouts, diff_so_far=diff)


class Browse(ProducerTool):
    """Look at a surface, without unmerged work: read the file or picture or list the folder at
    path, or search under it for a regular expression."""

    only_reads = True
    surface: str
    path: str = ""
    pattern: str = ""
    lines: str = Field("", description="Such as 40-90")
    show: Literal["files", "log", "blame", "branches"] = "files"
    branch: str = ""

    @field_validator("lines", mode="before")
    @classmethod
    def _as_text(cls, lines: Any) -> str:
        return "-".join(map(str, lines)) if isinstance(lines, list) else str(lines or "")

    def run(self, context: ProducerContext) -> str | Read:
        with context.job.db.read() as tx:
            mirror = mirror_of(context.job.settings, find_surface(tx, self.surface))
        found = self.look(mirror)
        if isinstance(found, bytes):
            name = f"browsed/{_digest(found)}/{PurePosixPath(self.path).name}"
            return Read(file_path=context.handouts.put(name, found))
        name = f"browsed/{_digest(found.encode())}.txt"
        return f"<data>\n{as_data(context.handouts.inline(found, name, SHOWN_CHARACTERS))}\n</data>"

    def look(self, mirror: Mirror) -> str | bytes:
        """Bytes are a file that is more than text, which only a sandbox may parse."""
        commit, span = mirror.fetch(), _span(self.lines)
        path = re.sub(r"^(\.?/+|\.$)|/+$", "", self.path)
        if "\0" in path + self.pattern:
            raise Refused("A path or a pattern can hold no NUL: correct it.")
        if self.show == "branches":
            named = history.branches(mirror)
            return "\n".join(f"{each}{' (the base)' * (each == mirror.branch)}" for each in named)
        if self.branch not in ("", mirror.branch):
            commit = history.fetch_branch(mirror, self.branch)
        if not path and (span or self.show == "blame"):
            raise Refused("That needs a file: give its `path`.")
        if self.show == "log":
            return history.log(mirror, commit, path, self.pattern, span) or "No commit matches."
        if self.show == "blame":
            return history.blame(mirror, commit, path, span)
        if self.pattern:
            return mirror.search(commit, self.pattern, path, SEARCHED_BYTES) or "No line matches."
        if path and (content := mirror.read(commit, path)) is not None:
            if b"\0" in content or content.startswith(b"%PDF-"):
                return content
            text = content.decode("utf-8-sig", errors="replace")
            return _numbered(text, span) if span and text else text or "The file is empty."
        if found := [
            name for name in mirror.files(commit) if not path or name.startswith(f"{path}/")
        ]:
            return "\n".join(found)
        raise Refused(f"{self.surface} has no {path}: leave out `path` to list its files.")


def _span(lines: str) -> history.Span | None:
    if not lines.strip():
        return None
    if found := LINES.fullmatch(lines.replace(" ", "")):
        first = max(int(found[1]), 1)
        last = first if not found[2] else int(found[3]) if found[3] else None
        if last is None or last >= first:
            return first, last
    raise Refused("`lines` is the first line and the last, such as 40-90: correct it.")


def _numbered(text: str, span: history.Span) -> str:
    """Lines are counted as git counts them, so that a search's numbers hold."""
    (first, last), lines = span, text.replace("\r\n", "\n").removesuffix("\n").split("\n")
    if first > len(lines):
        raise Refused(f"Line {first} is past the end: the last is {len(lines)}.")
    shown = (f"{number}\t{line}" for number, line in enumerate(lines[first - 1 : last], first))
    return "\n".join([*shown, f"[The file has {len(lines):,} lines.]"])


def _digest(content: bytes) -> str:
    """Calls run side by side, so each result needs a name of its own."""
    return hashlib.sha256(content).hexdigest()[:10]
