"""Landing work, and taking it back, from a terminal."""

from pathlib import Path

import click

from hq_admin.commands import hq
from hq_admin.output import echo


@hq.command()
@click.argument("task", required=False)
@click.option("--all", "everything", is_flag=True, help="Merge all that is ready, oldest first.")
def merge(task: str | None, everything: bool) -> None:
    """Merge accepted work, as its button does."""
    from hq_admin.connect import database
    from hq_admin.tasks.effects import run_until_settled
    from hq_core.base.errors import Refused
    from hq_core.model.tasks import task_name
    from hq_core.records.tasks.records import find_task
    from hq_core.rules.delivery.merge_all import request_all_merges
    from hq_core.rules.delivery.merge_line import request_merge

    if bool(task) == everything:
        raise click.UsageError("Name one task, or give --all.")
    refusals = []
    with database() as (settings, db):
        with db.write() as tx:
            asked = [request_merge(tx, find_task(tx, task))] if task else request_all_merges(tx)
        for operation in asked:
            try:
                run_until_settled(db, settings, operation.id)
            except Refused as refusal:
                refusals.append(str(refusal))
            else:
                echo(f"{task_name(operation.task_id)} is merged.")
    if refusals:
        raise Refused("\n".join(refusals))
    if not asked:
        echo("Nothing is ready to merge.")


@hq.command()
@click.argument("task")
@click.argument("folder", type=click.Path(path_type=Path), required=False)
def branch(task: str, folder: Path | None) -> None:
    """Get a task's work to try, as a branch of your repository or a clone in FOLDER.

    Its Merge button stays.
    """
    from hq_admin.tasks.local_branch import give_branch

    echo(give_branch(task, folder))


@hq.command()
@click.argument("task")
@click.option("--waive", is_flag=True, help="Go ahead even if a check fails without the change.")
def undo(task: str, waive: bool) -> None:
    """Revert a task's last merge, and reopen the task if it is done."""
    from hq_admin.connect import database
    from hq_admin.tasks.effects import run_until_settled
    from hq_core.model.delivery import Surface
    from hq_core.records.delivery.surfaces import recipe_of
    from hq_core.records.tasks.records import find_task
    from hq_core.rules.delivery.undos import merge_to_undo, request_undo

    with database() as (settings, db):
        with db.write() as tx:
            found = find_task(tx, task)
            surface = tx.get_one(Surface, merge_to_undo(tx, found).surface_id)
            operation = request_undo(tx, found, waived=recipe_of(surface).checks if waive else ())
        run_until_settled(db, settings, operation.id)
    after = "Nobody works on it until you choose in the chat"
    echo(f"{found.name} is undone. {after if found.state == 'done' else 'The task is still open'}.")
