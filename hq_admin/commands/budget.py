"""`hq budget`, `hq price` and `hq providers`."""

from typing import Any

import click

from hq_admin.commands import hq
from hq_admin.commands.shared import goal_id, goal_option, json_option, reading, writing
from hq_admin.output import echo, echo_rows
from hq_core.records.budgets.money import dollars, parse_usd

# This setting lets `-5` reach the check that can say what is wrong with it.
AMOUNTS = {"ignore_unknown_options": True}
RATES = ("input", "output", "cache_read", "cache_write")


@hq.group(invoke_without_command=True)
@goal_option
@json_option
@click.pass_context
def budget(context: click.Context, goal: str | None, as_json: bool) -> None:
    """Show the budgets, or set the month's or a task's.

    A goal's are set with `hq goal set`, and a single run's with `hq role set`.
    """
    if context.invoked_subcommand:
        return
    from hq_core.views.budgets.overview import all_budgets

    with reading() as tx:
        budgets = all_budgets(tx, goal_id(tx, goal))
    rows: list[dict[str, Any]] = [vars(each) for each in budgets]
    if not as_json:
        for row in rows:
            row.update({k: dollars(row[k]) for k in ("usd", "spent") if row[k] is not None})
    echo_rows(rows, ("budget", "of", "usd", "spent", "context_tokens"), as_json, "")


@budget.command(context_settings=AMOUNTS)
@click.argument("usd")
def month(usd: str) -> None:
    """Set what the whole installation may spend in a month."""
    from hq_core.records.budgets.allowances import set_monthly_budget

    amount = parse_usd(usd, "The monthly budget")
    with writing() as tx:
        set_monthly_budget(tx, amount)
    echo(f"HQ may spend {dollars(amount)} a month.")


@budget.command(context_settings=AMOUNTS)
@click.argument("name", metavar="TASK")
@click.argument("usd")
def task(name: str, usd: str) -> None:
    """Set what a task may cost, with all its rounds and children."""
    from hq_core.records.budgets.allowances import set_task_budget
    from hq_core.records.budgets.spending import cost_of_task
    from hq_core.records.tasks.records import find_task

    amount = parse_usd(usd, "A task's budget")
    with writing() as tx:
        found = find_task(tx, name)
        set_task_budget(tx, found, amount)
        spent = cost_of_task(tx, found)
    echo(f"{found.name} may cost {dollars(amount)}, of which {dollars(spent)} is spent.")


@hq.group()
def price() -> None:
    """Prices of models, in dollars for a million tokens."""


@price.command("set")
@click.argument("model")
@click.option("--input", required=True, metavar="USD", help="For a million tokens sent.")
@click.option("--output", required=True, metavar="USD", help="For a million tokens received.")
@click.option("--cache-read", metavar="USD", help="Default: the input price.")
@click.option("--cache-write", metavar="USD", help="Default: 1.25 times the input price.")
def set_(model: str, **rates: str | None) -> None:
    """Set a model's price, in place of the listed one. Zero is a price."""
    from hq_core.records.budgets.prices import set_price

    given = {
        name: parse_usd(text, f"--{name.replace('_', '-')}")
        for name, text in rates.items()
        if text is not None
    }
    with writing() as tx:
        own = set_price(tx, model, given.pop("input"), given.pop("output"), **given)
    echo(f"{own.model} costs ${own.input:f} in and ${own.output:f} out for a million tokens.")


@price.command()
@click.argument("model")
def forget(model: str) -> None:
    """Go back to a model's listed price."""
    from hq_core.records.budgets.prices import forget_price

    with writing() as tx:
        forget_price(tx, model)
    echo(f"Your price for {model} is gone.")


@price.command("list")
@goal_option
@json_option
def list_(goal: str | None, as_json: bool) -> None:
    """List the prices of the models that roles use, and those that you have set."""
    from hq_admin.connect import database
    from hq_core.views.budgets.overview import all_prices

    with database() as (settings, db), db.read() as tx:
        prices = all_prices(tx, settings, goal_id(tx, goal))
    rows = [
        {"model": model, "source": source}
        | {name: rates and f"{getattr(rates, name).normalize():f}" for name in RATES}
        for model, source, rates in prices
    ]
    echo_rows(rows, ("model", *RATES, "source"), as_json, "")


@hq.command()
@json_option
def providers(as_json: bool) -> None:
    """List the model providers, and how each stands. No key is shown, and nothing is sent."""
    from hq_admin.connect import database
    from hq_core.views.budgets.overview import all_providers

    with database() as (settings, db), db.read() as tx:
        rows = all_providers(tx, settings)
    echo_rows(rows, ("name", "kind", "address", "state"), as_json, "")
