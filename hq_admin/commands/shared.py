"""What commands have in common: one transaction and the usual options."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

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
