import click

from hq_admin.commands import hq


@hq.group()
def service() -> None:
    """Keep HQ running with systemd."""


@service.command()
def install() -> None:
    """Write a unit that runs `hq up` for this user and this home."""
    from hq_admin.up.systemd import install_unit
    from hq_core.base.settings import load_settings

    click.echo(install_unit(load_settings()))
