"""Reading `.mcp.json`, and the same list as editors and plugins write it."""

import json
import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, BeforeValidator, Field, ValidationError

from hq_core.base.errors import Refused
from hq_core.base.limits import MCP_FILE_BYTES, MIB
from hq_core.base.plain_text import one_line
from hq_core.records.mcp.connection import Connection

# Editors allow comments and a last comma. A string is matched first, so that it stays whole.
_STRING = r'("(?:[^"\\\n]|\\.)*")'
_COMMENT = re.compile(_STRING + r"|//[^\n]*|/\*.*?(?:\*/|\Z)", re.S)
_LAST_COMMA = re.compile(_STRING + r"|,(?=\s*[]}])")


def _as_text(value: object) -> object:
    """People write a port as a number and a switch as `true`, and editors `${env:NAME}`."""
    if isinstance(value, str):
        return value.replace("${env:", "${")
    return json.dumps(value) if isinstance(value, int | float) else value


Text = Annotated[str, BeforeValidator(_as_text)]


class _Entry(BaseModel):
    type: str = ""
    disabled: bool = False
    url: Text = Field("", validation_alias=AliasChoices("url", "serverUrl", "httpUrl"))
    headers: dict[str, Text] | None = None
    command: Text = ""
    args: list[Text] | None = None
    env: dict[str, Text] | None = None
    cwd: Text = ""


def read_config(path: Path, shown_as: str) -> tuple[dict[str, Connection], list[str]]:
    try:
        if not path.is_file():
            raise Refused(f"There is no file {shown_as}: give a .mcp.json, or NAME and its URL.")
        if path.stat().st_size > MCP_FILE_BYTES:
            raise Refused(f"{shown_as} is over {MCP_FILE_BYTES // MIB} MiB: give a .mcp.json.")
        content = path.read_bytes()
        text = content.decode(json.detect_encoding(content))
        text = _COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)
        listed = json.loads(_LAST_COMMA.sub(lambda found: found[1] or "", text))
    except OSError as failure:
        raise Refused(f"{shown_as} cannot be read ({failure.strerror}): correct that.") from None
    except UnicodeDecodeError:
        raise Refused(f"{shown_as} is not UTF-8: save it as UTF-8.") from None
    except (ValueError, RecursionError) as wrong:
        line, why = getattr(wrong, "lineno", 1), getattr(wrong, "msg", "it cannot be read")
        raise Refused(f"{shown_as}, line {line}: this is not JSON ({why}).") from None
    return parse_config(listed, shown_as)


def parse_config(listed: Any, shown_as: str) -> tuple[dict[str, Connection], list[str]]:
    """The servers by name, and a line for each that HQ cannot take."""
    if isinstance(listed, dict):
        listed = listed.get("mcpServers", listed.get("servers", listed))
    if not isinstance(listed, dict):
        raise Refused(f'{shown_as} must be like {{"mcpServers": {{"NAME": {{"url": "..."}}}}}}.')
    servers, left_out = {}, []
    for written, given in listed.items():
        name = re.sub(r"[^a-z0-9_]+", "-", written.lower()).strip("-") or written
        try:
            if name in servers:
                raise Refused("a second one of that name")
            servers[name] = _connection(given)
        except Refused as refusal:
            left_out.append(f"the MCP server {one_line(written, 60)}: {refusal}")
    return servers, left_out


def _connection(given: Any) -> Connection:
    try:
        entry = _Entry.model_validate(given)
    except ValidationError as invalid:
        first = invalid.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise Refused(
            f"{where} is wrong ({first['msg']})" if where else "it is no object"
        ) from None
    if entry.disabled:
        raise Refused("it is disabled")
    if entry.type in ("sse", "ws"):
        raise Refused(f"HQ speaks stdio and streamable HTTP, and not {entry.type}")
    if entry.url:
        return Connection(url=entry.url.strip(), headers=entry.headers or {})
    if not entry.command:
        raise Refused("it has neither a url nor a command")
    words = (entry.command, *(entry.args or ()))
    return Connection(words=words, env=entry.env or {}, folder=entry.cwd)
