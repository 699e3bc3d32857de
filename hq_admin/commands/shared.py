"""What commands have in common: one transaction and the usual options."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from hq_core.base.storage.database import Tx

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
goal_option = click.option("--goal", metavar="NAME", help="Only this goal.")
one_goal_option = click.option("--goal", metavar="NAME", help="Default: the current goal.")

Decorator = Callable[[Any], Any]


class TextCommand(click.Command):
    """Its text may start with a dash or hold `-h`, so `-h` asks for help only by itself."""

    ignore_unknown_options = True

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        self.add_help_option = args == ["-h"] or "--help" in args
        try:
            return super().parse_args(ctx, args)
        finally:
            self.add_help_option = True


def together(*options: Decorator) -> Decorator:
    """Options that several commands share, in the order of their help."""

    def decorate(command: Any) -> Any:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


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
