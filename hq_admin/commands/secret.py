"""`hq secret`: the values that actions and lookups may use."""

import os
import sys

import click

from hq_admin.commands import hq
from hq_admin.commands.shared import json_option
from hq_admin.output import echo, echo_rows
from hq_core.base.errors import Refused


@hq.group()
def secret() -> None:
    """What actions and lookups may use. No agent sees one."""


@secret.command("set")
@click.argument("name")
def set_secret(name: str) -> None:
    """Keep a secret, encrypted. Type the value when asked, or pipe it in."""
    from hq_admin.connect import database
    from hq_core.base.settings import SETTINGS_FILE
    from hq_core.base.storage.named_secrets import keep_secret, name_of, setting_of
    from hq_core.base.storage.vault import VAULT_KEY, vault_key

    name = name_of(setting := setting_of(name))
    if sys.stdin.isatty():
        value = click.prompt(name, hide_input=True)
    else:
        value = click.open_file("-", encoding="utf-8-sig").read().rstrip("\r\n")
    with database() as (settings, db), db.write() as tx:
        had_key = vault_key(settings)
        keep_secret(tx, settings, setting, value)
    echo(f"{name} is set.")
    if os.environ.get(setting):
        echo(f"The variable {setting} wins over it: unset that wherever HQ runs.")
    if not had_key:
        echo(
            f"It is encrypted with a new {VAULT_KEY} in {settings.home / SETTINGS_FILE}. "
            "Keep a copy: backups and other hosts need it."
        )


@secret.command("list")
@json_option
def list_secrets(as_json: bool) -> None:
    """List the secrets by name, and where each is. Every goal has the same ones."""
    from hq_admin.connect import database
    from hq_core.base.settings import SETTINGS_FILE
    from hq_core.base.settings_file import stored_settings
    from hq_core.base.storage import named_secrets as named

    with database() as (settings, db), db.read() as tx:
        places = dict.fromkeys(named.kept_names(tx), "Postgres")
        places |= dict.fromkeys(named.locked_names(tx, settings), "Postgres, with another key")
    for place, given in ((SETTINGS_FILE, stored_settings(settings)), ("environment", os.environ)):
        for setting, value in given.items():
            if value and setting.startswith((named.OWNERS_PREFIX, named.FORGE_PREFIX)):
                places[named.name_of(setting)] = place
    rows = [{"name": name, "place": places[name]} for name in sorted(places)]
    echo_rows(rows, ("name", "place"), as_json, "There is none: see `hq secret set --help`.")


@secret.command("remove")
@click.argument("name")
def remove_secret(name: str) -> None:
    """Forget a secret, in Postgres and in this machine's hq.env."""
    from hq_admin.connect import database
    from hq_core.base.storage.named_secrets import drop_secret, setting_of

    setting = setting_of(name)
    with database() as (settings, db), db.write() as tx:
        if not drop_secret(tx, settings, setting):
            raise Refused(f"HQ keeps no secret {name}: see `hq secret list`.")
    echo(f"{name} is removed.")
