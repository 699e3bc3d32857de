"""What commands have in common: one transaction, the usual options, and safe output."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from hq_core.base.plain_text import one_line, printable

if TYPE_CHECKING:
    from hq_core.base.storage.database import Tx

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
goal_option = click.option("--goal", metavar="NAME", help="Only this goal.")


@contextmanager
def reading() -> Iterator["Tx"]:
    from hq_admin.connect import database

    with database() as (_, db), db.read() as tx:
        yield tx


@contextmanager
def writing() -> Iterator["Tx"]:
    """Print after it has ended: a slow reader must not hold the write lock."""
    from hq_admin.connect import database

    with database() as (_, db), db.write() as tx:
        yield tx


def goal_id(tx: "Tx", name: str | None) -> int | None:
    from hq_core.records.goals.find_goal import find_goal

    return find_goal(tx, name).id if name else None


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
