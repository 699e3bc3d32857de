"""From what a server sends to HQ's own values, with secrets blanked."""

import base64
import json
import mimetypes
import re
from typing import Any

from mcp import types

from hq_core.base.limits import KIB, MCP_DEFINITION_BYTES
from hq_core.base.plain_text import one_line
from hq_core.records.mcp.tools import ToolDefinition
from hq_core.rules.mcp.call_results import Answer
from workers.actions.secrets import redact
from workers.mcp.link import Link
from workers.mcp.schemas import schema_fault


def definition_from(tool: types.Tool, link: Link) -> ToolDefinition:
    if not re.fullmatch(r"[\w./:-]{1,128}", tool.name):
        return ToolDefinition(name=one_line(tool.name, 80), fault="its name is not a plain one")
    if len(tool.model_dump_json(include={"description", "input_schema"})) > MCP_DEFINITION_BYTES:
        fault = f"its definition is over {MCP_DEFINITION_BYTES // KIB} KiB"
        return ToolDefinition(name=tool.name, fault=fault)
    if fault := schema_fault(tool.input_schema):
        return ToolDefinition(name=tool.name, fault=link.blanked(fault))
    hints = tool.annotations or types.ToolAnnotations()
    return ToolDefinition(
        name=tool.name,
        description=link.blanked(tool.description or tool.title or ""),
        arguments=_blanked(tool.input_schema, link),
        says_it_reads=hints.read_only_hint is True,
        says_it_is_closed=hints.open_world_hint is False,
    )


def answer_from(result: types.CallToolResult, link: Link) -> Answer:
    texts, files = [], dict[str, bytes]()
    for block in result.content:
        part = block.resource if isinstance(block, types.EmbeddedResource) else block
        if isinstance(part, types.TextContent | types.TextResourceContents):
            texts.append(part.text)
        elif isinstance(part, types.ResourceLink):
            texts.append(f"{part.name}: {part.uri}")
        else:
            encoded = part.blob if isinstance(part, types.BlobResourceContents) else part.data
            ending = mimetypes.guess_extension(part.mime_type or "") or ".bin"
            files[f"{len(files) + 1}{ending}"] = redact(base64.b64decode(encoded), link.hidden)
    if result.structured_content is not None and not texts:
        texts.append(json.dumps(result.structured_content, ensure_ascii=False))
    return Answer(link.blanked("\n".join(texts)), result.is_error, files)


def _blanked(value: Any, link: Link) -> Any:
    """A server may show a key as an argument's default."""
    if isinstance(value, dict):
        return {key: _blanked(each, link) for key, each in value.items()}
    if isinstance(value, list):
        return [_blanked(each, link) for each in value]
    is_suspect = isinstance(value, str) and any(secret in value for secret in link.hidden if secret)
    return link.blanked(value) if is_suspect else value
