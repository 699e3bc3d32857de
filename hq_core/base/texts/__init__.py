"""What agents read, as templates. A missing variable is an error."""

import re
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from hq_core.base.plain_text import ending, one_line

if TYPE_CHECKING:
    from jinja2 import Environment


# The marks by which an agent tells HQ's framing and the owner's words from data.
_FRAMING = re.compile(
    r"<(?=\s*/?\s*(task|owner|guidance|data|system-reminder)\b)|\[(?=\s*HQ\b)", re.I
)


def as_data(text: str) -> str:
    """Text that cannot close its own frame, or pose as the owner or as HQ."""
    return _FRAMING.sub(lambda mark: "‹" if mark[0] == "<" else "⟦", text)


def render(template: str, /, **values: object) -> str:
    return templates().get_template(template).render(**values).strip()


@cache
def templates() -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    from hq_core.base.texts.compiled import CompiledTemplates

    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        bytecode_cache=CompiledTemplates(),
    )
    environment.filters.update(one_line=one_line, ending=ending, data=as_data)
    return environment
