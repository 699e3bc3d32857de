"""What a brief can say, and its form as a file."""

import re
from decimal import Decimal
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from hq_core.base.errors import Refused
from hq_core.base.host_names import parse_hosts
from hq_core.base.limits import BATCH_TASKS, BRIEF_CHARACTERS, LENS_CHARACTERS
from hq_core.base.plain_text import one_line
from hq_core.records.budgets.money import parse_usd
from hq_core.records.team.front_matter import Page, read_page

BRIEFS = Path(__file__).parent / "briefs"
# None of these starts an agent, and none runs at the provider, where no budget bounds it.
USUAL_TOOLS = ("Bash", "Read", "Edit", "Write", "Glob", "Grep")
READING_TOOLS = ("Read", "Glob", "Grep")
TOOLS = (*USUAL_TOOLS, "NotebookEdit")
WEB_TOOLS = ("web_search", "web_fetch")


class WrongSetting(Refused):
    """An error that names its key, so that the reader of a file can add the line number."""

    def __init__(self, key: str, problem: str) -> None:
        super().__init__(problem)
        self.key = key


def names_in(given: object) -> object:
    """`a, b` and `[a, b]` are the same."""
    names = given.replace(",", " ").split() if isinstance(given, str) else given
    if isinstance(names, list | tuple) and all(isinstance(name, str) for name in names):
        return tuple(dict.fromkeys(names))
    return names


Names = Annotated[tuple[str, ...], BeforeValidator(names_in)]
Model = Annotated[str | None, BeforeValidator(lambda name: name or None)]
Level = Literal["off", "minimal", "low", "medium", "high", "xhigh", "max"]
Effort = Annotated[Level | None, BeforeValidator(lambda level: level or None)]


class Brief(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)

    lens: str = Field(min_length=1, max_length=LENS_CHARACTERS)
    limits: str = ""
    delivery: str = ""
    traces: str = ""
    model: Model = None
    stronger_model: Model = None
    fallback_model: Model = None
    effort: Effort = None  # how hard the model thinks; None leaves that to the provider
    tools: Names = USUAL_TOOLS
    web_tools: Names = WEB_TOOLS
    read_only: bool = False
    hosts: Names = ()
    open_web: bool = False
    trusted_with_private_data: bool = False  # the open web beside a surface or a lookup
    lookups: Names = ()
    mcp: Names = ()  # servers
    skills: Names = ()
    batch: int = Field(1, ge=1, le=BATCH_TASKS)
    context_tokens: int = Field(160_000, ge=1, le=10_000_000)
    usd: Decimal = Decimal(5)
    body: str = Field(min_length=1)

    @property
    def could_leak(self) -> bool:
        """It has the open web and no trust, so it gets no surface, lookup or MCP server."""
        return self.open_web and not self.trusted_with_private_data

    @classmethod
    def of(cls, values: dict[str, Any]) -> Self:
        """Builds and checks a brief. Everything that the owner writes comes in through here."""
        for key in values:
            if key not in cls.model_fields:
                near = get_close_matches(key, KEYS, 1)
                fix = f"did you mean {near[0]}?" if near else f"choose from {', '.join(KEYS)}."
                raise WrongSetting(key, f"A brief has no key {one_line(key, 40)!r}: {fix}")
        try:
            brief = cls.model_validate(
                {key: _normalise_values(key, each) for key, each in values.items()}
            )
        except ValidationError as invalid:
            first = invalid.errors()[0]
            key = str(first["loc"][0])
            what = "The text below the front matter" if key == "body" else key
            raise WrongSetting(key, f"{what} is wrong ({first['msg']}): correct it.") from None
        brief._check()
        return brief

    def _check(self) -> None:
        for key, tools in (("tools", TOOLS), ("web_tools", WEB_TOOLS)):
            for tool in getattr(self, key):
                if tool not in tools:
                    known = ", ".join(tools)
                    raise WrongSetting(key, f"No role can have {tool!r}: choose from {known}.")
        if self.skills and not {"Read", "Bash"} & set(self.tools):
            raise WrongSetting("skills", "A role opens skills with Read: add that to its tools.")
        if self.could_leak and (self.lookups or self.mcp):
            raise WrongSetting(
                "lookups" if self.lookups else "mcp",
                "A role with the open web could leak what a lookup or an MCP server returns: "
                "set trusted_with_private_data to allow that.",
            )
        if sum(map(len, (self.body, self.limits, self.delivery, self.traces))) > BRIEF_CHARACTERS:
            raise WrongSetting(
                "body", f"The brief is over {BRIEF_CHARACTERS:,} characters: move some to a skill."
            )


KEYS = [key for key in Brief.model_fields if key != "body"]


def _normalise_values(key: str, given: Any) -> Any:
    """Accepts money, numbers and hosts as people write them."""
    try:
        if key == "usd" and isinstance(given, str):
            return f"{parse_usd(given, 'usd').normalize():f}"
        if key == "hosts" and isinstance(hosts := names_in(given), tuple):
            return parse_hosts(map(str, hosts))
    except Refused as wrong:
        raise WrongSetting(key, str(wrong)) from None
    if key == "context_tokens" and isinstance(given, str):
        if re.fullmatch(r"[0-9]+\.[0-9]{3}", given):
            raise WrongSetting(key, f"{key} is ambiguous as {given}: write only digits.")
        return re.sub(r"(?<=\d)[,\s](?=\d{3}\b)", "", given)
    return given


def parse_brief(page: Page) -> Brief:
    """Reads a page as a brief. An empty value means the default, and `read-only` is `read_only`."""
    if "body" in page.front:
        raise page.fault("body", "A brief has no key 'body': write its text below the ---.")
    spelt = {key.replace("-", "_"): key for key in page.front if key != "name"}
    values = {
        key: page.front[written] for key, written in spelt.items() if page.front[written] != ""
    }
    try:
        return Brief.of(values | {"body": page.body})
    except WrongSetting as wrong:
        raise located(page, wrong) from None


def located(page: Page, wrong: WrongSetting) -> Refused:
    key = next((key for key in page.lines if key.replace("-", "_") == wrong.key), wrong.key)
    return page.fault(key, str(wrong))


def with_defaults(stored: dict[str, Any]) -> dict[str, Any]:
    """A brief that an earlier release stored lacks the keys that came later."""
    return Brief.model_validate(stored).model_dump(mode="json")


def as_file(brief: Brief) -> str:
    import yaml

    front = brief.model_dump(mode="json", exclude={"body"})
    front = {key: "" if value is None else value for key, value in front.items()}
    settings = yaml.safe_dump(
        front, sort_keys=False, allow_unicode=True, default_flow_style=None, width=10**6
    )
    return f"---\n{settings}---\n{brief.body}\n"


@cache
def shipped_briefs() -> dict[str, Brief]:
    return {path.stem: parse_brief(read_page(path)) for path in sorted(BRIEFS.glob("*.md"))}
