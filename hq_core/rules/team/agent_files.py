"""A Claude Code agent file, read as a brief."""

import re
from dataclasses import replace
from typing import Any, get_args

from hq_core.base.limits import LENS_CHARACTERS
from hq_core.base.plain_text import one_line
from hq_core.base.settings import Settings
from hq_core.records.budgets.providers import uses_main_provider
from hq_core.records.team.brief import TOOLS, USUAL_TOOLS, Brief, Level, parse_brief
from hq_core.records.team.front_matter import Page

# What Claude Code knows and HQ has no use for, or does in its own way.
WITHOUT_EFFECT = (
    "color", "permissionMode", "maxTurns", "mcpServers", "hooks", "memory", "background",
    "isolation", "initialPrompt",
)  # fmt: skip
REPLACED = dict.fromkeys(("WebFetch", "WebSearch"), " (it has HQ's own, which asks you first)")
_TOOL = re.compile(r"[^\s,(]+(?:\([^)]*\))?")


def is_agent_file(page: Page) -> bool:
    return "description" in page.front and "lens" not in page.front


def brief_of_agent(
    page: Page, settings: Settings, *, foreign: bool = False
) -> tuple[Brief, list[str]]:
    """Returns the brief, and what was left out.

    A `foreign` file, such as a plugin's, can set no key of HQ's own.
    """
    front = dict(page.front)
    front.pop("name", None)
    described = " ".join(page.text("description").split())
    # The rest of a description is examples of when to delegate, which would swell every tact.
    lens = one_line(re.split(r" ?(?:Examples?:|<example>|\\n)", described)[0], LENS_CHARACTERS)
    left_out = ["the end of its description"] if lens != described else []
    tools, lost_tools = _tools(page)
    writes = {"Edit", "Write", "NotebookEdit"} & set(tools)
    model = _alias(page.text("model"), settings)
    senior = dict.fromkeys(("opus", "fable"), settings.producer_model)
    values: dict[str, Any] = {
        "lens": lens,
        "tools": tools,
        "read_only": not writes or page.text("permissionMode") == "plan",
        "model": {"inherit": "", "sonnet": "", "haiku": "", **senior}.get(model, model),
        "skills": front.pop("skills", ""),
    }
    for key in ("description", "tools", "disallowedTools", "model"):
        front.pop(key, None)
    if "effort" in front and front["effort"] in get_args(Level):
        values["effort"] = front.pop("effort")
    dropped = [key for key in front if foreign or key in (*WITHOUT_EFFECT, "effort")]
    left_out += [f"the tool {tool}{REPLACED.get(tool, '')}" for tool in lost_tools]
    left_out += [f"the key {key}" for key in dropped]
    left_out += ["the model haiku, for the roles' usual one"] if model == "haiku" else []
    values |= {key: value for key, value in front.items() if key not in dropped}
    lines = page.lines | {"lens": page.lines.get("description", 1)}
    return parse_brief(replace(page, front=values, lines=lines)), left_out


def _alias(model: str, settings: Settings) -> str:
    """For a team on other providers, a Claude model's full name says only how senior it is."""
    family = re.fullmatch(r"claude-[\d-]*(opus|sonnet|haiku|fable)[\w-]*", model)
    return family[1] if family and not uses_main_provider(settings) else model


def _tools(page: Page) -> tuple[list[str], list[str]]:
    """`Bash(git *)` is left out, as the whole of Bash would be more than the file allows."""
    asked = _named(page, "tools") if page.front.get("tools", "") not in ("", "*") else USUAL_TOOLS
    denied = {tool.partition("(")[0] for tool in _named(page, "disallowedTools")}
    asked = [{"MultiEdit": "Edit", "LS": "Glob"}.get(tool, tool) for tool in asked]
    kept = [tool for tool in asked if tool in TOOLS and tool not in denied]
    return kept, [one_line(tool, 60) for tool in asked if tool not in TOOLS]


def _named(page: Page, key: str) -> list[str]:
    given = page.front.get(key, "")
    if isinstance(given, list) and all(isinstance(each, str) for each in given):
        given = ",".join(given)
    if not isinstance(given, str):
        raise page.fault(key, f"{key} must be a list of names, such as Read, Grep.")
    return _TOOL.findall(given)
