"""`hq.env`, for settings whose names the owner chooses, and for those that HQ saves."""

import dotenv

from hq_core.base.settings import SETTINGS_FILE, Settings, read_settings_file


def stored_settings(settings: Settings) -> dict[str, str | None]:
    """Reads `hq.env` at each call, so a change needs no restart."""
    return read_settings_file(settings.home)


def store_setting(settings: Settings, name: str, value: str) -> None:
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    file = settings.home / SETTINGS_FILE
    file.touch(0o600)
    file.chmod(0o600)
    dotenv.set_key(file, name, value, follow_symlinks=True)


def forget_setting(settings: Settings, name: str) -> None:
    dotenv.unset_key(settings.home / SETTINGS_FILE, name, follow_symlinks=True)
