"""What the producer can look at. None of it touches an incarnation."""

import re

from hq_core.base.errors import Refused
from hq_core.base.limits import KIB
from hq_core.base.texts import as_data
from hq_core.model.tasks import State
from hq_core.records.delivery.snapshots import latest_snapshot, surface_of, work_of
from hq_core.records.delivery.surfaces import find_surface
from hq_core.records.tasks.records import find_task
from hq_core.rules.team.tacts import mark_seen
from workers.agents import prompts
from workers.agents.toolbox import ProducerContext, ProducerTool
from workers.workspace.mirrors import change_of, mirror_of

SHOWN_CHARACTERS = 16_000
SEARCHED_BYTES = 256 * KIB


class ShowTask(ProducerTool):
    """Read a task whole; for one at work, its diff so far and recent activity."""

    task: str

    def run(self, context: ProducerContext) -> str:
        job = context.job
        with context.write(wake=False) as (tx, tact):
            task = find_task(tx, self.task, tact.goal_id)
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
    """Look at a surface, without unmerged work: read the file or list the folder at path, or
    search under it for a regular expression."""

    only_reads = True
    surface: str
    path: str = ""
    pattern: str = ""

    def run(self, context: ProducerContext) -> str:
        with context.job.db.read() as tx:
            mirror = mirror_of(context.job.settings, find_surface(tx, self.surface))
        base, path = mirror.fetch(), re.sub(r"^(\.?/+|\.$)|/+$", "", self.path)
        if self.pattern:
            text = mirror.search(base, self.pattern, path, SEARCHED_BYTES) or "No line matches."
        elif path and (content := mirror.read(base, path)) is not None:
            if b"\0" in content:
                return f"It is binary: {context.handouts.put(f'{self.surface}/{path}', content)}"
            text = content.decode(errors="replace") or "The file is empty."
        elif found := [
            name for name in mirror.files(base) if not path or name.startswith(f"{path}/")
        ]:
            text = "\n".join(found)
        else:
            raise Refused(f"{self.surface} has no {path}: leave out `path` to list its files.")
        shown = context.handouts.inline(text, f"browsed/{len(text)}.txt", SHOWN_CHARACTERS)
        return f"<data>\n{as_data(shown)}\n</data>"
