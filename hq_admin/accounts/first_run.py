"""The settings that HQ cannot run without, and asking for them on a terminal."""

import sys

import click
from pydantic import SecretStr

from hq_admin.accounts.retry import until_it_works
from hq_core.base.errors import Refused
from hq_core.base.settings import SETTINGS_FILE, Settings, load_settings
from hq_core.base.settings_file import store_setting
from hq_core.records.budgets.providers import uses_main_provider

ACCOUNTS = ("telegram_token", "model_key")


def require_accounts(settings: Settings, *names: str) -> None:
    if missing := [f"HQ_{name.upper()}" for name in names if _is_missing(settings, name)]:
        other = " For another provider, name its models in HQ_PRODUCER_MODEL and HQ_ROLE_MODEL."
        raise Refused(
            f"HQ needs {' and '.join(missing)}: run `hq up` in a terminal to be asked, or set "
            f"{'them' if missing[1:] else 'it'} in the environment or in "
            f"{settings.home / SETTINGS_FILE}.{other if 'HQ_MODEL_KEY' in missing else ''}"
        )


def with_accounts(settings: Settings) -> Settings:
    """Asks for what is missing, tries it, and saves it only when all of it works."""
    missing = [name for name in ACCOUNTS if _is_missing(settings, name)]
    if not missing or not sys.stdin.isatty():
        require_accounts(settings, *missing)
        return settings

    from hq_admin.accounts.checks import check_model
    from hq_admin.accounts.choose_provider import ask_for_models

    new = {}
    if "telegram_token" in missing:
        click.echo("HQ needs a Telegram bot of its own. Send /newbot to https://t.me/BotFather.")
        new["HQ_TELEGRAM_TOKEN"] = until_it_works(lambda: _ask_token(settings))
    else:
        _try_token(settings)
    if "model_key" in missing:
        answers = ask_for_models(settings)
        answers.save_prices(settings)
        new |= answers.settings
    else:
        for model in dict.fromkeys((settings.producer_model, settings.role_model)):
            check_model(settings, model)

    for name, value in new.items():
        store_setting(settings, name, value)
    click.echo(f"The provider answers. Saved in {settings.home / SETTINGS_FILE}.")
    return load_settings()


def _ask_token(settings: Settings) -> str:
    token: str = click.prompt("Bot token (hidden as you type)", hide_input=True).strip()
    _try_token(settings.model_copy(update={"telegram_token": SecretStr(token)}))
    return token


def _try_token(settings: Settings) -> None:
    from hq_admin.accounts.checks import check_telegram_token

    click.echo(f"The bot is @{check_telegram_token(settings)}.")


def _is_missing(settings: Settings, name: str) -> bool:
    return not getattr(settings, name) and (name != "model_key" or uses_main_provider(settings))
