"""The two settings that HQ cannot run without, and asking for them on a terminal."""

import sys

import click
from pydantic import SecretStr

from hq_core.errors import Refused
from hq_core.settings import SETTINGS_FILE, Settings
from hq_core.settings_file import store_setting

ACCOUNTS = ("telegram_token", "model_key")


def require_accounts(settings: Settings, *names: str) -> None:
    if missing := [f"HQ_{name.upper()}" for name in names if not getattr(settings, name)]:
        raise Refused(
            f"HQ needs {' and '.join(missing)}: run `hq up` in a terminal to be asked, or set "
            f"{'them' if missing[1:] else 'it'} in the environment or in "
            f"{settings.home / SETTINGS_FILE}."
        )


def with_accounts(settings: Settings) -> Settings:
    """Asks for what is missing, tries it, and saves it only when all of it works."""
    missing = [name for name in ACCOUNTS if not getattr(settings, name)]
    if not missing or not sys.stdin.isatty():
        require_accounts(settings, *missing)
        return settings

    from hq_admin.accounts import check_model_key, check_telegram_token

    if "telegram_token" in missing:
        click.echo("HQ needs a Telegram bot of its own. Send /newbot to https://t.me/BotFather.")
        settings = _ask(settings, "telegram_token", "Bot token")
    click.echo(f"The bot is @{check_telegram_token(settings)}.")
    if "model_key" in missing:
        click.echo(
            f"HQ needs a key for {settings.model_api}. This is a metered API key, not a "
            "subscription: the provider bills every token that the agents use."
        )
        settings = _ask(settings, "model_key", "Model key")
    check_model_key(settings)

    for name in missing:
        store_setting(settings, f"HQ_{name.upper()}", getattr(settings, name).get_secret_value())
    click.echo(f"The key works. Saved in {settings.home / SETTINGS_FILE}.")
    return settings


def _ask(settings: Settings, name: str, label: str) -> Settings:
    answer: str = click.prompt(f"{label} (hidden as you type)", hide_input=True)
    return settings.model_copy(update={name: SecretStr(answer.strip())})
