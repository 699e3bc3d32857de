"""`hq trial`: how good the team is on a surface's own code, and what it costs."""

from decimal import ROUND_DOWN, Decimal

import click

from hq_admin.commands import hq
from hq_admin.commands.shared import json_option
from hq_core.base.errors import Refused
from hq_core.base.limits import TRIAL_COMMITS

USD_A_COMMIT = Decimal(4)


@hq.command()
@click.argument("surface")
@click.option(
    "--commits",
    type=click.IntRange(1, TRIAL_COMMITS),
    default=5,
    show_default=True,
    help="How many to try.",
)
@click.option(
    "--usd",
    metavar="DOLLARS",
    help=f"The most for all of them, shared equally.  [default: {USD_A_COMMIT} a commit]",
)
@click.option("--model", metavar="MODEL", help="For every role but the producer.")
@click.option("--producer-model", metavar="MODEL", help="For the producer.")
@click.option("--goal", metavar="NAME", help="Whose roles work, and whose day pays.")
@click.option("--again", is_flag=True, help="Forget earlier results, and pick commits anew.")
@click.option("--yes", "-y", is_flag=True, help="Spend without asking.")
@json_option
def trial(
    surface: str,
    commits: int,
    usd: str | None,
    model: str | None,
    producer_model: str | None,
    goal: str | None,
    again: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Have the team redo past commits, and report what it solved at what cost.

    Nothing lands, and nothing reaches the chat or the board. Ctrl-C stops it, and the same command
    goes on from there.
    """
    from hq_admin.trial.run import Wish, run_trial
    from hq_core.records.budgets.money import CENT, parse_usd

    each = USD_A_COMMIT if usd is None else parse_usd(usd, "--usd") / commits
    if not (each := each.quantize(CENT, ROUND_DOWN)):
        raise Refused("--usd leaves less than a cent for each commit: give more.")
    run_trial(surface, Wish(commits, each, model, producer_model, goal, again, yes, as_json))
