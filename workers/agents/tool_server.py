"""HQ's tools as an MCP server. Each tool checks its own arguments, so this checks none."""

from collections.abc import Sequence

from mcp import types
from mcp.server import Server

from workers.agents.runtime import Driver, ToolSpec


def tool_server(specs: Sequence[ToolSpec], driver: Driver) -> Server:
    listed = [
        types.Tool(name=spec.name, description=spec.description, input_schema=spec.schema)
        for spec in specs
    ]

    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=listed)

    async def call_tool(_: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        reply = await driver.call(call.name, call.arguments or {})
        text = types.TextContent(text=reply.text)
        return types.CallToolResult(content=[text], is_error=reply.refused)

    return Server("hq", on_list_tools=list_tools, on_call_tool=call_tool)
