"""Which tools a run is offered."""

import pkgutil
from functools import cache
from importlib import import_module

from hq_core.base.storage.database import Tx
from hq_core.model.team import Run
from hq_core.records.team.roles import Role
from hq_core.rules.team.confinement import CONFINED_TOOLS
from workers.agents import tools
from workers.agents.toolbox import HqTool, ProducerTool, RoleTool
from workers.base.tool import Tool
from workers.sandbox_tools.tools import SANDBOX_TOOLS


@cache
def load_tools() -> None:
    for module in pkgutil.iter_modules(tools.__path__, f"{tools.__name__}."):
        import_module(module.name)
    own = (*ProducerTool.__subclasses__(), *RoleTool.__subclasses__())
    for tool in (*own, *SANDBOX_TOOLS.values()):
        tool.spec()


def tools_for(tx: Tx, kind: type[HqTool], run: Run, role: Role) -> dict[str, type[Tool]]:
    load_tools()
    # A notebook is text, which Edit changes.
    named = ("Edit" if name == "NotebookEdit" else name for name in role.tools)
    found: dict[str, type[Tool]] = {name: SANDBOX_TOOLS[name] for name in named}
    known = sorted(kind.__subclasses__(), key=lambda tool: tool.called)
    if run.confined_to is not None:
        known = [tool for tool in known if tool.called in CONFINED_TOOLS]
    return found | {tool.called: tool for tool in known if tool.offered(tx, run, role)}
