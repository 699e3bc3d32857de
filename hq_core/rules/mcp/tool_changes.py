"""A tool that is new or has changed is off until the owner allows it."""

import json
from collections.abc import Sequence

from sqlalchemy import select

from hq_core.base.plain_text import one_line
from hq_core.base.storage.blobs import store_blob
from hq_core.base.storage.database import Tx
from hq_core.model.chat import Form, Question, QuestionKind
from hq_core.model.mcp import McpServer, McpTool, Use
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say
from hq_core.records.chat.questions import OPEN, QuestionData, ask, close_question
from hq_core.records.mcp.servers import forget_server
from hq_core.records.mcp.tools import ServerTool, ToolDefinition, tools_of

NAMED_TOOLS = 10
ALLOW, LEAVE = "allow", "leave"


def note_tools(tx: Tx, server: McpServer, listed: Sequence[ToolDefinition]) -> bool:
    """Stores what the server lists now. Returns whether a tool is new or has changed."""
    rows = {row.name: row for row in tx.scalars(select(McpTool).filter_by(server_id=server.id))}
    has_news = False
    for definition in listed:
        if (row := rows.pop(definition.name, None)) is None:
            row = McpTool(server_id=server.id, name=definition.name, use=definition.usual_use)
        if row.digest != (digest := definition.digest):
            row.definition, row.digest = definition.model_dump(), digest
            has_news |= ServerTool(server, row).waits_for_owner
        row.is_listed = True
        tx.add(row)
    for row in rows.values():
        row.is_listed = False
    tx.flush()
    return has_news


def use_once_allowed(tool: ServerTool) -> Use:
    """A change can make a reading tool an action, and never the reverse."""
    return tool.definition.usual_use if tool.row.use is Use.READING else tool.row.use


def allow(tool: ServerTool, use: Use | None = None) -> None:
    """Allows the tool as it is stored now."""
    tool.row.use, tool.row.allowed = use or use_once_allowed(tool), tool.row.digest


def waiting_tools(tx: Tx, server: McpServer) -> list[ServerTool]:
    return [tool for tool in tools_of(tx, server) if tool.waits_for_owner]


def ask_about_tools(tx: Tx, server: McpServer) -> None:
    """One question a server. The file above it has each definition whole."""
    withdraw_question(tx, server)
    tools = waiting_tools(tx, server)
    whole = [{"use": use_once_allowed(tool)} | tool.row.definition for tool in tools]
    content = json.dumps(whole, ensure_ascii=False, indent=2).encode()
    name, blob = f"{server.name}-tools.json", store_blob(tx, content)
    say(tx, name, form=Form.DOCUMENT, file_name=name, blob=blob, loud=False)
    lines = [phrase(tx, "mcp-tools", server=server.name)]
    for tool in tools[:NAMED_TOOLS]:
        about, use = one_line(tool.definition.description, 150), use_once_allowed(tool).value
        lines += [
            phrase(tx, "mcp-tool", tool=tool.row.name, state=tool.state, use=use, about=about)
        ]
    if more := tools[NAMED_TOOLS:]:
        lines += [phrase(tx, "mcp-more-tools", count=len(more))]
    shown = ToolsQuestion(server=server.id, digests=[tool.row.digest for tool in tools])
    options = {ALLOW: phrase(tx, "mcp-allow"), LEAVE: phrase(tx, "mcp-leave-off")}
    ask(tx, shown, "\n".join(lines), options, holds=False)


def withdraw_question(tx: Tx, server: McpServer) -> None:
    for question in tx.scalars(select(Question).filter_by(kind=ToolsQuestion.kind).where(OPEN)):
        if ToolsQuestion.of(question).server == server.id:
            close_question(tx, question)


def remove_server(tx: Tx, server: McpServer) -> None:
    withdraw_question(tx, server)
    forget_server(tx, server)


class ToolsQuestion(QuestionData):
    kind = QuestionKind.MCP_TOOLS
    server: int
    digests: list[str]

    def tap(self, tx: Tx, question: Question, key: str) -> None:
        close_question(tx, question, key)
        for tool in waiting_tools(tx, tx.get_one(McpServer, self.server)):
            if key == ALLOW and tool.row.digest in self.digests:
                allow(tool)
