"""The first run's questions about reaching a provider. The answers come back as settings."""

import os
import re

import click

from hq_core.base.errors import Refused
from hq_core.base.settings import WEB_ADDRESS, Settings
from hq_core.records.budgets.providers import (
    CHATGPT,
    MAIN,
    Kind,
    find_provider,
    key_setting,
    setting_of,
)


def ask_key(settings: Settings, name: str) -> dict[str, str]:
    """An address in the environment is saved too, or a later start could send the key astray."""
    address = find_provider(settings, name, {key_setting(name): "any"}).api
    click.echo(
        f"HQ needs a key for {address}. This is a metered API key, not a "
        "subscription: the provider bills every token that the agents use."
    )
    key = click.prompt("Model key (hidden as you type)", hide_input=True).strip()
    place = (setting_of(name, part) for part in ("API", "KIND"))
    return {key_setting(name): key} | {each: os.environ[each] for each in place if os.getenv(each)}


def has_key(settings: Settings, name: str) -> bool:
    try:
        return bool(find_provider(settings, name).key)
    except Refused:
        return False


def ask_service() -> tuple[str, dict[str, str]]:
    name = click.prompt("A short name for it", "local", value_proc=_provider_name)
    api = click.prompt("Its address, such as http://localhost:8000/v1", value_proc=_address)
    kinds = click.Choice([kind.value for kind in Kind])
    kind = click.prompt("Its API (chat is Chat Completions)", Kind.CHAT.value, type=kinds)
    values = {setting_of(name, "API"): api, setting_of(name, "KIND"): kind}
    label = "Model key, or Enter for none (hidden as you type)"
    key = click.prompt(label, "", hide_input=True, show_default=False).strip()
    return name, values | ({key_setting(name): key} if key else {})


def _provider_name(typed: str) -> str:
    name = typed.strip().lower()
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,39}", name) or name in (MAIN, CHATGPT):
        raise click.BadParameter(f"use Latin letters and digits, and not {MAIN} or {CHATGPT}.")
    return name


def _address(typed: str) -> str:
    if not re.match(WEB_ADDRESS, typed.strip()):
        raise click.BadParameter("start it with http:// or https://")
    return typed.strip()
