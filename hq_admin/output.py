"""Printing that is safe for a terminal, whatever an agent wrote."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import click

from hq_core.base.plain_text import one_line, printable


def echo(text: str) -> None:
    click.echo(printable(text))


def echo_json(value: object) -> None:
    click.echo(json.dumps(value, default=str))


def echo_rows(
    rows: Sequence[Mapping[str, Any]], columns: Sequence[str], as_json: bool, empty: str
) -> None:
    """Padded by hand, as a table library takes a minute over 100,000 rows."""
    if as_json:
        echo_json(rows)
        return
    if not rows:
        echo(empty)
        return
    cells = [[name.upper() for name in columns]]
    cells += [[one_line(str("" if r[c] is None else r[c]), 100) for c in columns] for r in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    click.echo("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells))
