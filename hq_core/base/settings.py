"""Settings: the environment first, then `hq.env` in HQ's home."""

import os
import re
from pathlib import Path
from typing import Literal

import dotenv
import platformdirs
from pydantic import (
    BaseModel,
    ByteSize,
    Field,
    HttpUrl,
    SecretStr,
    ValidationError,
    field_validator,
)

from hq_core.base.errors import Refused
from hq_core.base.limits import MIB
from hq_core.base.proxy import proxy_variables

SETTINGS_FILE = "hq.env"
WEB_ADDRESS = r"^https?://[^\s/]+"


class Settings(BaseModel):
    home: Path
    telegram_token: SecretStr = SecretStr("")
    telegram_api: str = Field("https://api.telegram.org", pattern=WEB_ADDRESS)
    # The folder of a local Bot API server's files.
    telegram_files: Path | None = None
    owner_id: int | None = None
    model_key: SecretStr = SecretStr("")
    model_api: str = Field("https://api.anthropic.com", pattern=WEB_ADDRESS)
    producer_model: str = "claude-opus-5-5"
    role_model: str = "claude-sonnet-5-5"
    # Takes new runs while their own model's provider is out.
    fallback_model: str = ""
    # Encrypts the secrets in Postgres. Empty means generated into `hq.env` with the first one.
    vault_key: SecretStr = SecretStr("")
    # A service with OpenAI's `/audio/transcriptions`, in place of a local Whisper model.
    transcription_api: str = ""
    transcription_key: SecretStr = SecretStr("")
    transcription_model: str = ""
    # Who answers `web_search`. SearXNG needs its address, and Brave a key.
    search: Literal["keyless", "searxng", "brave"] = "keyless"
    search_api: str = Field("", pattern=f"^$|{WEB_ADDRESS}")
    search_key: SecretStr = SecretStr("")
    # Empty means embedded. `hq_admin` fills both in before it hands the settings to a part.
    database_url: SecretStr = SecretStr("")
    redis_url: SecretStr = SecretStr("")
    workers: int = Field(2, ge=1, le=256)
    # The most that one sandbox may use. Empty means what fits the host.
    sandbox_memory: ByteSize | None = None
    dashboard_port: int = Field(9181, ge=1, le=65535)
    # Empty means generated, and kept in the home.
    dashboard_password: SecretStr = SecretStr("")
    # Where the owner's own proxy or tunnel serves the dashboard. It is kept as a browser's origin.
    public_url: str = ""
    # HQ fetches this address once a minute while it works.
    monitor_url: SecretStr = SecretStr("")
    # How many automatic backups of each kind are kept. At 0, none are made.
    backups_kept: int = Field(7, ge=0)
    # A shell command that carries each automatic backup, `$1`, off the host.
    backup_command: SecretStr = SecretStr("")

    @field_validator("sandbox_memory")
    @classmethod
    def _enough_to_start(cls, size: ByteSize | None) -> ByteSize | None:
        if size is not None and size < 64 * MIB:
            raise ValueError("give 64MiB or more, with its unit, such as 2GiB")
        return size

    @field_validator("home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        return home.expanduser().resolve()

    @field_validator("telegram_api", "model_api")
    @classmethod
    def _without_final_slash(cls, address: str) -> str:
        return address.rstrip("/")

    @field_validator("public_url")
    @classmethod
    def _as_origin(cls, address: str) -> str:
        if address and not re.fullmatch(r"(?i)https://[^\s/?#@]+/*", address.strip()):
            raise ValueError("give an https:// address with no path, as https://hq.example.org")
        return address and str(HttpUrl(address.strip())).rstrip("/")


def read_settings_file(home: Path) -> dict[str, str | None]:
    return dotenv.dotenv_values(home / SETTINGS_FILE, interpolate=False, encoding="utf-8-sig")


def load_settings() -> Settings:
    """It also puts the proxy into the environment, where libraries and programs look for it."""
    home = Path(os.environ.get("HQ_HOME") or platformdirs.user_data_path("hq")).expanduser()
    try:
        stored = read_settings_file(home)
        os.environ.update(proxy_variables(os.environ, stored))
        given = {
            name[3:].lower(): value
            for name, value in (*stored.items(), *os.environ.items())
            if value and name.upper().startswith("HQ_")
        }
        return Settings.model_validate(given | {"home": home})
    except (UnicodeError, PermissionError):
        raise Refused(
            f"Cannot read {home / SETTINGS_FILE}: save it as UTF-8, and let this user read it."
        ) from None
    except ValidationError as invalid:
        first = invalid.errors()[0]
        is_address = first["type"] == "string_pattern_mismatch"
        cause = "it must start with http:// or https://" if is_address else first["msg"]
        raise Refused(
            f"HQ_{str(first['loc'][0]).upper()} is wrong ({cause}): "
            f"correct it in the environment or in {home / SETTINGS_FILE}."
        ) from None
