"""`hq secret`: the values that actions and lookups may use."""

import sys

import click

from hq_admin.commands import hq
from hq_admin.commands.shared import goal_option, json_option
from hq_admin.output import echo, echo_rows


@hq.group()
def secret() -> None:
    """What actions and lookups may use. No agent sees one."""


@secret.command("set")
@click.argument("name")
def set_secret(name: str) -> None:
    """Keep a secret in hq.env. Type the value when asked, or pipe it in."""
    from hq_core.base.settings import load_settings
    from workers.actions.secrets import secret_name, store_secret

    name = secret_name(name)
    if sys.stdin.isatty():
        value = click.prompt(name, hide_input=True)
    else:
        value = click.open_file("-", encoding="utf-8-sig").read().rstrip("\r\n")
    store_secret(load_settings(), name, value)
    echo(f"{name} is set.")


@secret.command("list")
@json_option
@goal_option
def list_secrets(as_json: bool, goal: str | None) -> None:
    """List this machine's secrets by name. Every goal has the same ones."""
    from hq_core.base.settings import load_settings
    from workers.actions.secrets import known_secrets

    rows = [{"name": name} for name in sorted(known_secrets(load_settings()))]
    echo_rows(rows, ("name",), as_json, "There is none: see `hq secret set --help`.")


@secret.command("remove")
@click.argument("name")
def remove_secret(name: str) -> None:
    """Take a secret out of hq.env."""
    from hq_core.base.settings import load_settings
    from workers.actions.secrets import forget_secret

    forget_secret(load_settings(), name)
    echo(f"{name} is removed.")
