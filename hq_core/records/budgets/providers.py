"""Who serves a model. `MODEL@NAME` goes to the provider NAME, and a bare name to the main one."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from urllib.parse import urlsplit

from pydantic import SecretStr

from hq_core.base.errors import Refused
from hq_core.base.settings import Settings
from hq_core.base.settings_file import stored_settings

MAIN = "main"
CHATGPT = "chatgpt"
ANTHROPIC = "https://api.anthropic.com"
OPENAI = "https://api.openai.com/v1"
GEMINI = "https://generativelanguage.googleapis.com"

# Model names use `:` and `/` themselves, and Vertex puts a date after an `@`.
_SERVED_BY = re.compile(r"(.+)@([A-Za-z][A-Za-z0-9_]*)")
_ADDRESS = re.compile(r"https?://([\w.-]+|\[[0-9a-fA-F:]+\])(:[0-9]{1,5})?(/[^\s?#]*)?")
_SETTING = re.compile(r"HQ_PROVIDER_([A-Z][A-Z0-9_]*)_(API|KEY|KIND)")


class Kind(StrEnum):
    """The API that a provider speaks."""

    MESSAGES = "messages"
    CHAT = "chat"
    RESPONSES = "responses"
    GEMINI = "gemini"


# Where a provider of this name is, for each API that it speaks. The first is its usual API.
USUAL_ADDRESSES: dict[str, dict[Kind, str]] = {
    "anthropic": {Kind.MESSAGES: ANTHROPIC},
    "openai": {Kind.RESPONSES: OPENAI, Kind.CHAT: OPENAI},
    CHATGPT: {Kind.RESPONSES: OPENAI},
    "gemini": {Kind.GEMINI: GEMINI, Kind.CHAT: f"{GEMINI}/v1beta/openai"},
    "openrouter": {
        Kind.MESSAGES: "https://openrouter.ai/api",
        Kind.CHAT: "https://openrouter.ai/api/v1",
    },
    "deepseek": {
        Kind.CHAT: "https://api.deepseek.com/v1",
        Kind.MESSAGES: "https://api.deepseek.com/anthropic",
    },
    "groq": {Kind.CHAT: "https://api.groq.com/openai/v1"},
    "mistral": {Kind.CHAT: "https://api.mistral.ai/v1"},
    "moonshot": {Kind.CHAT: "https://api.moonshot.ai/v1"},
    "together": {Kind.CHAT: "https://api.together.xyz/v1"},
    "xai": {Kind.CHAT: "https://api.x.ai/v1"},
    "zai": {Kind.CHAT: "https://api.z.ai/api/paas/v4"},
    "ollama": dict.fromkeys((Kind.MESSAGES, Kind.CHAT), "http://localhost:11434"),
    "litellm": dict.fromkeys((Kind.MESSAGES, Kind.CHAT, Kind.RESPONSES), "http://localhost:4000"),
}
API_MAKERS = ("openai", CHATGPT, "gemini")
KEYLESS = ("ollama", CHATGPT)


@dataclass(frozen=True)
class Provider:
    name: str
    api: str  # the base address, as the official client of its kind takes it
    key: SecretStr
    kind: Kind = Kind.MESSAGES

    @property
    def is_plan(self) -> bool:
        """The owner's subscription pays, and a sign-in stands in for the key."""
        return self.name == CHATGPT

    @property
    def headers(self) -> dict[str, str]:
        """A Messages service that HQ does not know may read either header, so it gets both."""
        key, host = self.key.get_secret_value(), urlsplit(self.api).hostname
        as_key, as_bearer = {"x-api-key": key}, {"authorization": f"Bearer {key}"}
        if key and self.kind is not Kind.MESSAGES:
            return {"x-goog-api-key": key} if self.kind is Kind.GEMINI else as_bearer
        known = {"api.anthropic.com": as_key, "openrouter.ai": as_bearer, "ollama.com": as_bearer}
        return known.get(host or "", as_key | as_bearer) if key else {}


def wire_name(model: str) -> str:
    """The model as its provider knows it."""
    return served[1] if (served := _SERVED_BY.fullmatch(model)) else model


def provider_name(model: str) -> str:
    return served[2].lower() if (served := _SERVED_BY.fullmatch(model)) else MAIN


def is_on_plan(model: str) -> bool:
    return provider_name(model) == CHATGPT


def key_setting(name: str) -> str:
    return setting_of(name, "KEY")


def setting_of(name: str, part: str) -> str:
    return f"HQ_MODEL_{part}" if name == MAIN else f"HQ_PROVIDER_{name.upper()}_{part}"


def find_provider(
    settings: Settings, name: str, unsaved: Mapping[str, str] | None = None
) -> Provider:
    """`unsaved` has settings that are being tried before they go into `hq.env`."""
    unsaved = unsaved or {}
    api_setting, usual = setting_of(name, "API"), USUAL_ADDRESSES.get(name, {})
    if name == MAIN:
        api, key = settings.model_api, settings.model_key.get_secret_value().strip()
        key = unsaved.get(key_setting(name), key)
        kind = Kind.MESSAGES
    else:
        values = {**_provider_settings(settings), **unsaved}
        api, key = values.get(api_setting, ""), values.get(key_setting(name), "")
        kind = _kind_of(name, values.get(setting_of(name, "KIND"), ""), api)
    if not api and usual and not key and name not in KEYLESS:
        raise Refused(f"The provider {name} has no key: set {key_setting(name)}.")
    if not api and not usual:
        raise Refused(f"There is no provider {name}: set {api_setting} and {key_setting(name)}.")
    if not api and kind not in usual:
        raise Refused(f"HQ knows no address at which {name} speaks {kind}: set {api_setting}.")
    if api and not _ADDRESS.fullmatch(api):
        raise Refused(f"{api_setting} must be a web address with no password: https://HOST/PATH.")
    if not (key.isascii() and key.isprintable()):
        raise Refused(f"{key_setting(name)} has a character that no key has: paste it again.")
    if kind in usual and (not api or _unversioned(api) == _unversioned(usual[kind])):
        api = usual[kind]
    return Provider(name, _base_address(api, kind), SecretStr(key), kind)


def _kind_of(name: str, given: str, api: str) -> Kind:
    """An address of the owner's own speaks Messages, unless it is named after an API's maker."""
    kinds = [Kind.RESPONSES] if name == CHATGPT else list(Kind)
    if given and given.lower() not in kinds:
        raise Refused(f"{setting_of(name, 'KIND')} is wrong: choose from {', '.join(kinds)}.")
    if given:
        return Kind(given.lower())
    for kind, address in USUAL_ADDRESSES.get(name, {}).items():
        if not api or name in API_MAKERS or _unversioned(api) == _unversioned(address):
            return kind
    return Kind.MESSAGES


def _base_address(api: str, kind: Kind) -> str:
    """Providers' pages give the address both with and without the version."""
    api = api.rstrip("/")
    if kind in (Kind.MESSAGES, Kind.GEMINI):
        return _unversioned(api)
    return api if urlsplit(api).path else f"{api}/v1"


def _unversioned(api: str) -> str:
    return re.sub(r"(?<!/)/v1(alpha|beta)?$", "", api.rstrip("/"))


def uses_main_provider(settings: Settings) -> bool:
    return MAIN in map(provider_name, (settings.producer_model, settings.role_model))


def provider_names(settings: Settings) -> list[str]:
    named = {_SETTING.sub(r"\1", name).lower() for name in _provider_settings(settings)}
    models = (settings.producer_model, settings.role_model, settings.fallback_model)
    named |= {provider_name(model) for model in models}
    has_main = settings.model_key or uses_main_provider(settings)
    return [*([MAIN] if has_main else []), *sorted(named - {MAIN})]


def _provider_settings(settings: Settings) -> dict[str, str]:
    return {
        name.upper(): value.strip()
        for source in (stored_settings(settings), os.environ)
        for name, value in source.items()
        if value and _SETTING.fullmatch(name.upper())
    }
