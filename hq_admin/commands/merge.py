"""Landing work from a terminal."""

import click

from hq_admin.cli import hq
from hq_admin.commands.shared import echo


@hq.command()
@click.argument("task")
def merge(task: str) -> None:
    """Merge accepted work, as its button does."""
    from hq_admin.connect import database
    from hq_admin.effects import see_through
    from hq_core.delivery.merging import request_merge
    from hq_core.tasks.records import find_task

    with database() as (settings, db):
        with db.write() as tx:
            operation = request_merge(tx, found := find_task(tx, task))
        see_through(db, settings, operation.id)
    echo(f"{found.name} is merged.")
