"""HQ's own tools, each a class in `tools/`, and what they can use."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from hq_core.base.storage.database import Tx
from hq_core.model.tasks import Task
from hq_core.model.team import Run
from hq_core.records.delivery.work import Change, Work
from hq_core.records.goals.outlooks import refuse_in_outlook
from hq_core.records.team.roles import Role
from hq_core.rules.team.confinement import require_tool
from hq_core.rules.team.incarnations import own_task
from hq_core.rules.team.tacts import task_to_decide
from workers.agents.handouts import Handouts
from workers.base.job_context import JobContext
from workers.base.tool import Reply, Tool
from workers.sandbox_tools.shell import Shell
from workers.sandbox_tools.tools import SandboxTool
from workers.workspace.workshop import Workshop

if TYPE_CHECKING:
    from workers.mcp.servers import OpenServers


@dataclass
class ToolContext:
    """What a tool can use."""

    job: JobContext
    run: Run
    role: Role
    handouts: Handouts
    servers: "OpenServers | None" = field(default=None, init=False)  # from its first MCP call

    @contextmanager
    def write(self, *, wake: bool = True) -> Iterator[tuple[Tx, Run]]:
        with self.job.write(wake=wake) as tx:
            yield tx, tx.get_one(Run, self.run.id)


@dataclass
class ProducerContext(ToolContext):
    # Each proposal that this tact has put before the owner can stand as the reply to one item.
    spare_proposals: int = 0

    @contextmanager
    def deciding(self, name: str) -> Iterator[tuple[Tx, Run, Task]]:
        with self.write() as (tx, tact):
            yield tx, tact, task_to_decide(tx, tact, name)


@dataclass
class RoleContext(ToolContext):
    workshop: Workshop
    title: str
    # Set by a tool that ends the work. It is carried out once every process has ended.
    final_action: "FinalAction | None" = None
    heard_packet: bool = False
    # By commit: what it changes, and the blobs of the files to deliver.
    measured: dict[str, tuple[Change, dict[str, str]]] = field(default_factory=dict)

    @contextmanager
    def working(
        self, name: str | None = None, *, wake: bool = False
    ) -> Iterator[tuple[Tx, Run, Task]]:
        with self.write(wake=wake) as (tx, run):
            yield tx, run, own_task(tx, run, name)


@dataclass(frozen=True)
class FinalAction:
    is_submission: bool
    text: str
    work: Work  # as it was stored at that moment
    attached: dict[str, str] = field(default_factory=dict)  # names and blobs


class HqTool(Tool):
    """A tool of HQ's own, which runs in a thread of the worker."""

    @classmethod
    def offered(cls, tx: Tx, run: Run, role: Role) -> bool:
        """Let this depend only on lasting settings: a changed list of tools misses the cache."""
        return True

    async def collect(self, shell: Shell) -> None:
        """Takes from the sandbox what `run` will need."""


class ProducerTool(HqTool):
    def run(self, context: ProducerContext) -> str | SandboxTool:
        """The result, or the call in the sandbox that gives it."""
        raise NotImplementedError


class RoleTool(HqTool):
    def run(self, context: RoleContext) -> str:
        raise NotImplementedError


class AsyncTool(HqTool):
    """A second base for a tool that waits. It runs in the loop, so a stop or a RED cancels it."""

    async def reply(self, context: Any, shell: Shell) -> Reply:
        raise NotImplementedError


def run_tool(tool: HqTool, context: ToolContext) -> str | SandboxTool:
    if isinstance(tool, RoleTool) and isinstance(context, RoleContext):
        return tool.run(context)
    assert isinstance(tool, ProducerTool) and isinstance(context, ProducerContext)
    with context.job.db.read() as tx:
        require_tool(tx.get_one(Run, context.run.id), tool.called)
        if not tool.only_reads:
            refuse_in_outlook(tx, context.run, tool.called)
    return tool.run(context)
