"""Who serves a model. `MODEL@NAME` goes to the provider NAME, and a bare name to the main one."""

import os
import re
from dataclasses import dataclass
from enum import StrEnum
from urllib.parse import urlsplit

from pydantic import SecretStr

from hq_core.errors import Refused
from hq_core.settings import Settings
from hq_core.settings_file import stored_settings

MAIN = "main"
ANTHROPIC = "https://api.anthropic.com"
USUAL_ADDRESSES = {
    "anthropic": ANTHROPIC,
    "openrouter": "https://openrouter.ai/api",
    "ollama": "http://localhost:11434",
    "litellm": "http://localhost:4000",
}
KEYLESS = ("ollama",)

# Model names use `:` and `/` themselves, and Vertex puts a date after an `@`.
_SERVED_BY = re.compile(r"(.+)@([A-Za-z][A-Za-z0-9_]*)")
_ADDRESS = re.compile(r"https?://([\w.-]+|\[[0-9a-fA-F:]+\])(:[0-9]{1,5})?(/[^\s?#]*)?")
_SETTING = re.compile(r"HQ_PROVIDER_([A-Z][A-Z0-9_]*)_(API|KEY)")


class Kind(StrEnum):
    """The API that a provider speaks."""

    MESSAGES = "messages"
    CHAT = "chat"
    RESPONSES = "responses"
    GEMINI = "gemini"


@dataclass(frozen=True)
class Provider:
    name: str
    api: str
    key: SecretStr
    kind: Kind = Kind.MESSAGES

    @property
    def headers(self) -> dict[str, str]:
        """A provider that HQ does not know may read either header, so it gets both."""
        key, host = self.key.get_secret_value(), urlsplit(self.api).hostname
        as_key, as_bearer = {"x-api-key": key}, {"authorization": f"Bearer {key}"}
        known = {"api.anthropic.com": as_key, "openrouter.ai": as_bearer, "ollama.com": as_bearer}
        return known.get(host or "", as_key | as_bearer) if key else {}


def wire_name(model: str) -> str:
    """The model as its provider knows it."""
    return served[1] if (served := _SERVED_BY.fullmatch(model)) else model


def provider_name(model: str) -> str:
    return served[2].lower() if (served := _SERVED_BY.fullmatch(model)) else MAIN


def key_setting(name: str) -> str:
    return "HQ_MODEL_KEY" if name == MAIN else f"HQ_PROVIDER_{name.upper()}_KEY"


def find_provider(settings: Settings, name: str) -> Provider:
    api_setting = key_setting(name).removesuffix("KEY") + "API"
    if name == MAIN:
        api, key = settings.model_api, settings.model_key.get_secret_value().strip()
    else:
        values = _provider_settings(settings)
        api, key = values.get(api_setting, ""), values.get(key_setting(name), "")
    if not api and name in USUAL_ADDRESSES and not key and name not in KEYLESS:
        raise Refused(f"The provider {name} has no key: set {key_setting(name)}.")
    if not (api := api or USUAL_ADDRESSES.get(name, "")):
        raise Refused(f"There is no provider {name}: set {api_setting} and {key_setting(name)}.")
    if not _ADDRESS.fullmatch(api):
        raise Refused(f"{api_setting} must be a web address with no password: https://HOST/PATH.")
    if not (key.isascii() and key.isprintable()):
        raise Refused(f"{key_setting(name)} has a character that no key has: paste it again.")
    # Providers' pages give the address both with and without the version.
    return Provider(name, api.rstrip("/").removesuffix("/v1"), SecretStr(key))


def provider_names(settings: Settings) -> list[str]:
    named = {_SETTING.sub(r"\1", name).lower() for name in _provider_settings(settings)}
    return [MAIN, *sorted(named - {MAIN})]


def _provider_settings(settings: Settings) -> dict[str, str]:
    return {
        name.upper(): value.strip()
        for source in (stored_settings(settings), os.environ)
        for name, value in source.items()
        if value and _SETTING.fullmatch(name.upper())
    }
