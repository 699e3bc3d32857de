"""Trying the bot token and a model's provider. No try costs money or changes anything."""

import re
from collections.abc import Mapping
from dataclasses import replace
from enum import Enum, auto
from typing import Any
from urllib.parse import quote

import httpx
from pydantic import SecretStr

from hq_admin.connect import postgres
from hq_core.base.errors import Refused, Unavailable
from hq_core.base.plain_text import one_line
from hq_core.base.settings import Settings
from hq_core.base.storage.migrate import is_behind
from hq_core.records.budgets.providers import (
    CHATGPT,
    MAIN,
    Kind,
    Provider,
    find_provider,
    key_setting,
    provider_name,
    setting_of,
    wire_name,
)
from workers.models.plan_tokens import access_token

TIMEOUT_SECONDS = 20
NOT_SERVED = (404, 405, 501)


class Verdict(Enum):
    """How much a free request showed."""

    WORKS = auto()  # the provider took the key for this model
    LISTED = auto()  # it names the model, though some show their list to anyone
    UNLISTED = auto()  # it may still know the name as an alias
    ANSWERS = auto()  # and no more than that


def check_telegram_token(settings: Settings) -> str:
    """Tries the token, and returns the bot's user name."""
    token = settings.telegram_token.get_secret_value()
    wrong = Refused(
        "Telegram does not accept the bot token (HQ_TELEGRAM_TOKEN): copy it again from @BotFather."
    )
    if not re.fullmatch(r"[0-9]+:[\w-]+", token, re.ASCII):
        raise wrong
    reply = _ask("POST", settings.telegram_api, f"/bot{token}/getMe", "HQ_TELEGRAM_API")
    if reply.status_code in (401, 404):
        raise wrong
    return str(_field(reply, "HQ_TELEGRAM_API", "result", "username"))


def check_model(
    settings: Settings, model: str, unsaved: Mapping[str, str] | None = None
) -> Verdict:
    provider = find_provider(settings, provider_name(model), unsaved)
    if provider.name == MAIN and not provider.key:
        raise _key_refused(provider)
    if provider.is_plan:
        return _is_listed(plan_models(settings), model)
    if provider.kind is Kind.GEMINI:
        reply = _ask_provider(provider, "GET", f"/v1beta/models/{quote(wire_name(model))}")
        _read(provider, reply, model, "name")
        return Verdict.WORKS
    if provider.kind is Kind.MESSAGES:
        body = {"model": wire_name(model), "messages": [{"role": "user", "content": "Hello"}]}
        reply = _ask_provider(provider, "POST", "/v1/messages/count_tokens", json=body)
        if reply.status_code not in NOT_SERVED or "model" in reply.text:
            _read(provider, reply, model, "input_tokens")
            return Verdict.WORKS
        listed_models(provider)
        return Verdict.ANSWERS
    return _is_listed(listed_models(provider), model)


def listed_models(provider: Provider) -> list[str]:
    return _names(_listing(provider), "id")


def plan_models(settings: Settings) -> list[str]:
    """The models that the owner's plan includes."""
    with postgres(settings) as (_, db):
        if is_behind(db):
            raise Refused("The database is not ready for a sign-in: run `hq login chatgpt`.")
        token = SecretStr(access_token(db, settings))
    return _names(_listing(replace(find_provider(settings, CHATGPT), key=token), "models"), "slug")


def _listing(provider: Provider, field: str = "data") -> Any:
    reply = _ask_provider(
        provider, "GET", "/v1/models" if provider.kind is Kind.MESSAGES else "/models"
    )
    # Together, for one, answers with the bare list.
    path = () if reply.text.lstrip().startswith("[") else (field,)
    return _read(provider, reply, None, *path)


def _names(listing: Any, field: str) -> list[str]:
    entries = listing if isinstance(listing, list) else ()
    return [str(entry.get(field)) for entry in entries if isinstance(entry, dict)]


def _is_listed(names: list[str], model: str) -> Verdict:
    """Ollama lists a name with its tag, Gemini with a folder, and OpenRouter without its route."""
    listed = {name.removeprefix("models/").removesuffix(":latest") for name in names} | {*names}
    name = wire_name(model)
    return Verdict.LISTED if {name, name.partition(":")[0]} & listed else Verdict.UNLISTED


def _ask_provider(provider: Provider, method: str, path: str, **request: Any) -> httpx.Response:
    headers = provider.headers
    if provider.kind is Kind.MESSAGES:
        headers |= {"anthropic-version": "2023-06-01"}
    setting = setting_of(provider.name, "API")
    return _ask(method, provider.api, path, setting, headers=headers, **request)


def _read(provider: Provider, reply: httpx.Response, model: str | None, *path: str) -> Any:
    key, setting = provider.key.get_secret_value(), setting_of(provider.name, "API")
    said = one_line(reply.text.replace(key, "***") if key else reply.text, 300)
    if provider.is_plan and reply.status_code in (401, 403):
        raise Refused(f"OpenAI does not accept the sign-in ({said}): run `hq login chatgpt`.")
    # Gemini refuses a key with a 400.
    if reply.status_code in (401, 403) or "API_KEY_INVALID" in reply.text:
        raise _key_refused(provider)
    if reply.status_code in NOT_SERVED and not model:
        raise Refused(f"{provider.api} is no model API, as it lists no models: correct {setting}.")
    if reply.status_code in (400, 402, 404):
        # An unknown model and empty credit both come so, and only the body tells them apart.
        raise Refused(
            f"{provider.api} refused a free request about {model or 'its models'} ({said}): "
            f"check the account's credit, the model's name and {setting}."
        )
    return _field(reply, setting, *path)


def _key_refused(provider: Provider) -> Refused:
    fault = "does not accept the model key" if provider.key else "wants a key"
    return Refused(
        f"{provider.api} {fault} ({key_setting(provider.name)}): "
        "copy it from the provider's console."
    )


def _ask(method: str, base: str, path: str, setting: str, **request: Any) -> httpx.Response:
    try:
        return httpx.request(method, base + path, timeout=TIMEOUT_SECONDS, **request)
    except (httpx.HTTPError, httpx.InvalidURL) as failure:
        cause = str(failure) or type(failure).__name__
        raise Unavailable(
            f"Cannot reach {base} ({cause}): check the network, and {setting}."
        ) from None


def _field(reply: httpx.Response, setting: str, *path: str) -> Any:
    try:
        value = reply.json()
        for name in path:
            value = value[name]
    except (ValueError, LookupError, TypeError):
        raise Unavailable(
            f"{reply.url.host} gave an unexpected answer (HTTP {reply.status_code}): "
            f"try again later, or correct {setting}."
        ) from None
    return value
