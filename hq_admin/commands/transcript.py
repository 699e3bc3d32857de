"""`hq transcript`: what a run heard, said and did."""

import time

import click

from hq_admin.commands import hq
from hq_admin.output import echo, echo_json

POLL_SECONDS = 0.3


@hq.command()
@click.argument("name", metavar="RUN")
@click.option("-f", "--follow", is_flag=True, help="Keep printing until the run ends.")
@click.option("--full", is_flag=True, help="Do not shorten tools' results.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
def transcript(name: str, follow: bool, full: bool, as_json: bool) -> None:
    """Show the archive of a run, such as coder-7. Watching never touches it."""
    from hq_admin.connect import database
    from hq_core.records.budgets.money import dollars
    from hq_core.records.budgets.providers import is_on_plan
    from hq_core.records.chat.time_zone import owner_zone
    from hq_core.records.team.batches import run_heading
    from hq_core.records.team.runs import find_run
    from hq_core.views.budgets.transcript import lines_after, readable

    with database() as (_, db):
        with db.read() as tx:
            run, zone = find_run(tx, name), owner_zone(tx)
            heading = run_heading(tx, run)
        if not as_json:
            echo(f"{heading}\n")
        last = 0
        while True:
            # The run is read first, so that no line written before its end is missed.
            with db.read() as tx:
                run = find_run(tx, name)
                lines = lines_after(tx, run.id, last)
            for line in lines:
                last = line.id
                if as_json:
                    echo_json({"at": line.at.isoformat(), "kind": line.kind, "text": line.text})
                else:
                    echo(readable(line, zone, whole=full))
            if not lines:
                if run.ended_at or not follow:
                    break
                time.sleep(POLL_SECONDS)
    if not as_json:
        why = f" ({run.reason})" if run.reason else ""
        paid_by = " on the plan" if is_on_plan(run.model) else ""
        echo(f"\n{run.state}{why}: {run.tokens:,} tokens, {dollars(run.usd)}{paid_by}")
