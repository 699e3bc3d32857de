"""An agent gets a tool's whole definition only when it asks for it."""

import json
import re

from hq_core.base.plain_text import clipped
from hq_core.base.texts import render
from hq_core.records.mcp.tools import ServerTool, tools_named, usable_tools
from hq_core.records.team.roles import find_role
from workers.agents.toolbox import ToolContext

SHOWN_TOOLS = 5
TOOL_CHARACTERS = 6000
NAMES_CHARACTERS = 8000


def describe_tools(context: ToolContext, query: str) -> str:
    with context.job.db.read() as tx:
        hired_with = {tool.name for tool in usable_tools(tx, context.role)}
        role = find_role(tx, context.run.goal_id, context.run.role)
        tools = [tool for tool in usable_tools(tx, role) if tool.name in hired_with]
    matching = _matching(tools, query)
    found = []
    for tool in matching[:SHOWN_TOOLS]:
        schema = {key: each for key, each in tool.definition.arguments.items() if key != "$schema"}
        written = json.dumps(schema, ensure_ascii=False, separators=(",", ":"))
        text = f"{tool.definition.description}\nArguments: {written}"
        found.append((tool, context.handouts.inline(text, f"mcp/{tool.name}.txt", TOOL_CHARACTERS)))
    others = ", ".join(tool.name for tool in (matching[SHOWN_TOOLS:] if matching else tools))
    others = clipped(others, NAMES_CHARACTERS) or ("" if found else "none")
    return render("mcp_tools.md", found=found, others=others)


def _matching(tools: list[ServerTool], query: str) -> list[ServerTool]:
    """The tools that the query names, or else those that have its words, the best first."""
    names = re.findall(r"[\w./:-]+", query)
    if names and all(named := [tools_named(tools, name) for name in names]):
        return list({tool.name: tool for some in named for tool in some}.values())
    words = {word.removesuffix("s") for word in re.findall(r"[^\W_]{2,}", query.lower())}

    def score(tool: ServerTool) -> int:
        name, about = tool.name.lower(), tool.row.definition["description"].lower()
        return sum(3 * (word in name) + (word in about) for word in words)

    return sorted(filter(score, tools), key=score, reverse=True)
