"""Start-up is what an incarnation spends on looking around before its first useful step."""

import re

from workers.models.conversation import Call

LOOKING_TOOLS = ("Read", "Glob", "Grep", "phase")
_LOOKS = re.compile(
    r"\s*(ls|cat|head|tail|grep|rg|find|tree|pwd|cd|wc|sed -n|git (status|log|diff|show|branch))\b"
)


def is_exploring(call: Call) -> bool:
    if call.tool != "Bash" or isinstance(call.arguments, str):
        return call.tool in LOOKING_TOOLS
    command = re.sub(r"2>(&1|/dev/null)", "", str(call.arguments.get("command")))
    parts = filter(str.strip, re.split(r"&&|[|;\n]", command))
    return ">" not in command and all(map(_LOOKS.match, parts))
