"""Running HQ: all of it with `hq up`, or a part at a time, as compose does."""

import click

from hq_admin.commands import hq


def _run_part(name: str, **options: str) -> None:
    from hq_admin.up.part import run_alone

    run_alone(name, **options)


@hq.command()
def up() -> None:
    """Run everything, until Ctrl-C or SIGTERM."""
    from hq_admin.up import run

    run.up()


@hq.command()
def bot() -> None:
    """Run only the Telegram bot."""
    _run_part("bot")


@hq.command()
def dispatcher() -> None:
    """Run only the dispatcher, which hires and queues jobs."""
    _run_part("dispatcher")


@hq.command()
def worker() -> None:
    """Run only the workers, which run agents, checks and merges."""
    _run_part("worker")


@hq.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="Address to listen on.")
def dashboard(host: str) -> None:
    """Run only the dashboard."""
    _run_part("dashboard", host=host)


@hq.command()
def migrate() -> None:
    """Bring the database's schema up to date."""
    from hq_admin.connect import database

    with database():
        click.echo("The schema is up to date.")


@hq.command()
@click.argument("part", type=click.Choice(["bot", "dispatcher", "worker", "dashboard"]))
def health(part: str) -> None:
    """Fail unless a part is serving and Postgres and Redis answer."""
    from hq_admin.up.health import require_healthy
    from hq_core.base.settings import load_settings

    require_healthy(load_settings(), part)
    click.echo(f"The {part} is serving.")
