"""What agents are told of MCP servers: a short list, however many tools there are."""

from collections.abc import Sequence

from hq_core.base.limits import MCP_LIST_BYTES
from hq_core.base.plain_text import one_line
from hq_core.base.storage.database import Tx
from hq_core.base.texts import render
from hq_core.model.mcp import Use
from hq_core.model.tasks import Task
from hq_core.model.team import Run
from hq_core.records.mcp.servers import all_servers, servers_of
from hq_core.records.mcp.tools import ServerTool, usable_tools
from hq_core.records.team.roles import find_role, working_roles


def for_role(tx: Tx, task: Task) -> str:
    return short_list(usable_tools(tx, find_role(tx, task.goal_id, str(task.role))))


def for_tact(tx: Tx, tact: Run) -> str:
    """Who has which server, so that work goes to the right role, and the producer's own tools."""
    if not all_servers(tx):
        return ""
    roles = [
        (role.name, own)
        for role in working_roles(tx, tact.goal_id)
        if (own := servers_of(tx, role))
    ]
    own_tools = short_list(usable_tools(tx, find_role(tx, tact.goal_id, tact.role)))
    return f"{render('mcp_for_tact.md', roles=roles)}\n{own_tools}".strip()


def short_list(tools: Sequence[ServerTool]) -> str:
    """With a line on each tool if that fits, or else as many names as do."""
    if not tools:
        return ""
    most, text = len(tools), _listed(tools, len(tools), described=True)
    while len(text.encode()) > MCP_LIST_BYTES and most:
        text, most = _listed(tools, most, described=False), most * 7 // 8
    return text


def _listed(tools: Sequence[ServerTool], most: int, *, described: bool) -> str:
    servers = []
    for server in dict.fromkeys(tool.server for tool in tools):
        own = [_entry(tool, described) for tool in tools if tool.server is server]
        servers.append((server, own[:most], len(own[most:])))
    has_actions = any(tool.row.use is Use.ACTION for tool in tools)
    return render("mcp_servers.md", servers=servers, described=described, has_actions=has_actions)


def _entry(tool: ServerTool, described: bool) -> str:
    name = tool.row.name + "*" * (tool.row.use is Use.ACTION)
    about = described and one_line(tool.definition.description, 100).partition(". ")[0]
    return f"{name}: {about}" if about else name
