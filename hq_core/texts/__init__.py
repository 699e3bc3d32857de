"""What agents read, as templates. A missing variable is an error."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from hq_core.plain_text import ending, one_line

if TYPE_CHECKING:
    from jinja2 import Environment


def render(template: str, /, **values: object) -> str:
    return templates().get_template(template).render(**values).strip()


@cache
def templates() -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(one_line=one_line, ending=ending)
    return environment
