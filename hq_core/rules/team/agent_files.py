"""A Claude Code agent file, read as a brief."""

import re
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_args

from sqlalchemy import select

from hq_core.base.errors import Refused
from hq_core.base.limits import LENS_CHARACTERS
from hq_core.base.plain_text import one_line
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Tx
from hq_core.model.skills import Skill
from hq_core.records.budgets.providers import uses_main_provider
from hq_core.records.skills.skill_list import is_available
from hq_core.records.team.brief import (
    KEYS,
    TOOLS,
    USUAL_TOOLS,
    WEB_TOOLS,
    Brief,
    Level,
    parse_brief,
)
from hq_core.records.team.front_matter import Page
from hq_core.rules.team.edit_roles import ROLE_NAME, known_price

_OWN_NAMES = {"MultiEdit": "Edit", "LS": "Glob", "WebSearch": "web_search", "WebFetch": "web_fetch"}
_SPELLINGS = {"allowedtools": "tools", "disallowedtools": "disallowedTools"}
_TOOL = re.compile(r"[^\s,(]+(?:\([^)]*\))?")


def is_agent_file(page: Page) -> bool:
    return "description" in page.front and "lens" not in page.front


def brief_of_agent(
    page: Page, settings: Settings, *, foreign: bool = False
) -> tuple[Brief, list[str]]:
    """Returns the brief, and what was left out.

    A `foreign` file, such as a plugin's, can set no key of HQ's own.
    """
    front = {_SPELLINGS.get(re.sub("[-_]", "", k.lower()), k): v for k, v in page.front.items()}
    page = replace(page, front=dict(front))
    front.pop("name", None)
    described = " ".join(page.text("description").split())
    # The rest of a description is examples of when to delegate, which would swell every tact.
    opening = re.split(r" ?(?:Examples?:|<example>|\\n)", described)[0]
    lens = one_line(opening or described, LENS_CHARACTERS)
    left_out = ["the end of its description"] if lens != described else []
    tools = _tools(page)
    writes = {"Edit", "Write", "NotebookEdit"} & set(tools)
    model = _alias(page.text("model"), settings)
    senior = dict.fromkeys(("opus", "fable"), settings.producer_model)
    values: dict[str, Any] = {
        "lens": lens,
        "tools": [tool for tool in tools if tool in TOOLS],
        "web_tools": [tool for tool in tools if tool in WEB_TOOLS],
        "read_only": not writes or page.text("permissionMode") == "plan",
        "model": {"inherit": "", "sonnet": "", "haiku": "", **senior}.get(model, model),
        "skills": front.pop("skills", ""),
    }
    for key in ("description", "tools", "disallowedTools", "model"):
        front.pop(key, None)
    if "effort" in front and front["effort"] in get_args(Level):
        values["effort"] = front.pop("effort")
    dropped = [key for key in front if foreign or key == "effort" or not _is_own(key)]
    left_out += [f"the tool {one_line(t, 60)}" for t in tools if t not in (*TOOLS, *WEB_TOOLS)]
    left_out += [f"the key {key}" for key in dropped]
    left_out += ["the model haiku, for the roles' usual one"] if model == "haiku" else []
    values |= {key: value for key, value in front.items() if key not in dropped}
    lines = page.lines | {"lens": page.lines.get("description", 1)}
    return parse_brief(replace(page, front=values, lines=lines)), left_out


def role_name_of(page: Page, file: Path) -> str:
    """`FP&A Analyst` becomes `fp-a-analyst`. With no Latin letter, the file's name is taken."""
    names = (re.findall("[a-z0-9_]+", text.lower()) for text in (page.text("name"), file.stem))
    usable = (name for name in map("-".join, names) if ROLE_NAME.fullmatch(name))
    return next(usable, page.text("name") or file.stem)


def without_unknowns(
    tx: Tx, settings: Settings, goal_id: int, brief: Brief
) -> tuple[Brief, list[str]]:
    """An agent can name a model or skills that are not here, and is of use without them."""
    installed = set(tx.scalars(select(Skill.name).where(is_available(goal_id))))
    left_out = [f"the skill {one_line(s, 80)}" for s in brief.skills if s not in installed]
    changes: dict[str, Any] = {"skills": tuple(filter(installed.__contains__, brief.skills))}
    try:
        if brief.model:
            known_price(tx, settings, brief.model)
    except Refused:
        left_out.append(f"the model {one_line(brief.model or '', 80)}, for the roles' usual one")
        changes["model"] = None
    return brief.model_copy(update=changes), left_out


def _is_own(key: str) -> bool:
    """A slip in a key that narrows a role counts too, and so is refused instead of passed over."""
    word = key.replace("-", "_")
    return word in KEYS or bool(get_close_matches(word.lower(), ("tools", "read_only"), 1, 0.8))


def _alias(model: str, settings: Settings) -> str:
    """For a team on other providers, a Claude model's full name says only how senior it is."""
    if model.lower() in ("opus", "sonnet", "haiku", "fable", "inherit"):
        return model.lower()
    family = re.fullmatch(r"claude-[\d-]*(opus|sonnet|haiku|fable)[\w-]*", model)
    return family[1] if family and not uses_main_provider(settings) else model


def _tools(page: Page) -> list[str]:
    """`Bash(git *)` does not become Bash, as the whole of it would be more than the file allows."""
    asked = _named(page, "tools")
    if page.front.get("tools", "") == "" or asked == ["*"]:
        asked = [*USUAL_TOOLS, *WEB_TOOLS]
    denied = [tool.partition("(")[0] for tool in _named(page, "disallowedTools")]
    allowed, barred = ([_OWN_NAMES.get(tool, tool) for tool in each] for each in (asked, denied))
    return [tool for tool in allowed if tool not in barred]


def _named(page: Page, key: str) -> list[str]:
    given = page.front.get(key, "")
    if isinstance(given, list) and all(isinstance(each, str) for each in given):
        given = ",".join(given)
    if not isinstance(given, str):
        raise page.fault(key, f"{key} must be a list of names, such as Read, Grep.")
    return _TOOL.findall(given)
