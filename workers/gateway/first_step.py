"""Start-up is what an incarnation spends on looking around before its first useful step."""

import re

from workers.gateway.request import Json, ModelRequest

LOOKING_TOOLS = ("Read", "Glob", "Grep", "Skill", "mcp__hq__phase")
_LOOKS = re.compile(
    r"\s*(ls|cat|head|tail|grep|rg|find|tree|pwd|cd|wc|sed -n|git (status|log|diff|show|branch))\b"
)


def has_taken_a_step(request: ModelRequest) -> bool:
    calls = (block for role, block in request.pieces if role == "assistant")
    return any(call["type"] == "tool_use" and not _only_looks(call) for call in calls)


def _only_looks(call: Json) -> bool:
    if call.get("name") != "Bash" or not isinstance(call.get("input"), dict):
        return call.get("name") in LOOKING_TOOLS
    command = re.sub(r"2>(&1|/dev/null)", "", str(call["input"].get("command")))
    parts = filter(str.strip, re.split(r"&&|[|;\n]", command))
    return ">" not in command and all(map(_LOOKS.match, parts))
