"""The templates' filters. Whatever they are given stays text."""

import re
from datetime import date, datetime
from typing import Any

from babel.dates import format_skeleton
from jinja2 import pass_context
from jinja2.runtime import Context
from markupsafe import Markup

from hq_core.base.plain_text import clipped, ending, one_line, printable
from hq_core.model.team import Activity
from hq_core.records.budgets.money import dollars
from hq_core.records.budgets.providers import is_on_plan
from hq_core.views.budgets.transcript import readable

TEXT_CHARACTERS = 20_000

_LINKED = re.compile(r"(https?://[^\s<>\"']*[^\s<>\"'.,;:!?)\]»]|\bT[0-9]{1,18}\b)")


def linked(text: str) -> Markup:
    """Tasks' ids and web addresses become links, and a link always shows where it leads."""
    pieces = _LINKED.split(printable(clipped(text, TEXT_CHARACTERS)))
    link = Markup('<a href="{}" rel="noreferrer">{}</a>')
    return Markup().join(
        link.format(f"/tasks/{piece}" if piece[0] == "T" else piece, piece) if n % 2 else piece
        for n, piece in enumerate(pieces)
    )


def without_heading(line: str, name: str, title: str) -> str:
    """A question's line names its task, which the page has just done."""
    return line.removeprefix(f"{name} {title} · ").removeprefix(f"{name}: ")


def short_commits(text: str) -> str:
    return re.sub(r"(?<!\S)([0-9a-f]{12})[0-9a-f]{28}(?!\S)", r"\1", text)


@pass_context
def when(context: Context, moment: datetime) -> str:
    now = context["now"]
    moment = moment.astimezone(now.tzinfo)
    return f"{moment:%H:%M}" if moment.date() == now.date() else f"{moment:%Y-%m-%d %H:%M}"


@pass_context
def day(context: Context, which: date) -> str:
    return format_skeleton("MMMd", which, locale=context["language"])


@pass_context
def spoken(context: Context, line: Activity) -> tuple[str, str]:
    """A transcript's line as its heading and its text."""
    heading, _, text = readable(line, context["now"].tzinfo, whole=True).partition("\n")
    heading = heading.replace(line.kind, context["_"](f"line-{line.kind}"), 1)
    heading = heading.replace("(failed)", f"({context['_']('line-failed')})")
    return heading, printable(re.sub(r"(?m)^ {4}", "", text))


FILTERS: dict[str, Any] = {
    each.__name__: each
    for each in (
        linked, without_heading, short_commits, when, day, spoken,
        dollars, is_on_plan, one_line, ending, printable,
    )
} | {"grouped": "{:,}".format}  # fmt: skip
