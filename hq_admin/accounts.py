"""Trying the bot token and the model key. Neither try costs money or changes anything."""

import re
from typing import Any

import httpx

from hq_core.budgets.providers import MAIN, find_provider, key_setting, provider_name, wire_name
from hq_core.errors import Refused, Unavailable
from hq_core.plain_text import one_line
from hq_core.settings import Settings

TIMEOUT_SECONDS = 20


def check_telegram_token(settings: Settings) -> str:
    """The bot's user name."""
    token = settings.telegram_token.get_secret_value()
    wrong = Refused(
        "Telegram does not accept the bot token: "
        "copy it again from @BotFather, and give it as HQ_TELEGRAM_TOKEN."
    )
    if not re.fullmatch(r"[0-9]+:[\w-]+", token, re.ASCII):
        raise wrong
    reply = _ask("POST", settings.telegram_api, f"/bot{token}/getMe", "HQ_TELEGRAM_API")
    if reply.status_code in (401, 404):
        raise wrong
    return str(_field(reply, "HQ_TELEGRAM_API", "result", "username"))


def check_model_key(settings: Settings) -> None:
    for model in dict.fromkeys((settings.producer_model, settings.role_model)):
        check_model(settings, model)


def check_model(settings: Settings, model: str) -> bool:
    """False when the provider answers but counts no tokens, so the key could not be tried."""
    provider = find_provider(settings, provider_name(model))
    key, setting = provider.key.get_secret_value(), key_setting(provider.name)
    api_setting = setting.removesuffix("KEY") + "API"
    new_key = f"make an API key in the provider's console, and give it as {setting}."
    if provider.name == MAIN and not key:
        raise Refused(f"There is no model key: {new_key}")
    headers = provider.headers | {"anthropic-version": "2023-06-01"}
    body = {"model": wire_name(model), "messages": [{"role": "user", "content": "Hello"}]}
    path = "/v1/messages/count_tokens"
    reply = _ask("POST", provider.api, path, api_setting, headers=headers, json=body)
    if reply.status_code in (404, 405, 501) and "model" not in reply.text:
        reply = _ask("GET", provider.api, "/v1/models", api_setting, headers=headers)
    if reply.status_code in (401, 403):
        raise Refused(f"{provider.api} does not accept the model key: {new_key}")
    if reply.status_code in (400, 402, 404):
        # An unknown model and empty credit both come so, and only the body tells them apart.
        said = one_line(reply.text.replace(key, "***") if key else reply.text, 300)
        raise Refused(
            f"{provider.api} refused to count tokens for {model} ({said}): "
            f"check the account's credit, the model's name and {api_setting}."
        )
    counted = reply.request.method == "POST"
    _field(reply, api_setting, "input_tokens" if counted else "data")
    return counted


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
