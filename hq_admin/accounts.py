"""Trying the bot token and the model key. Neither try costs money or changes anything."""

import re
from typing import Any

import httpx

from hq_core.errors import Refused, Unavailable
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
    reply = _post(settings.telegram_api, f"/bot{token}/getMe", "HQ_TELEGRAM_API")
    if reply.status_code in (401, 404):
        raise wrong
    return str(_field(reply, "HQ_TELEGRAM_API", "result", "username"))


def check_model_key(settings: Settings) -> None:
    key = settings.model_key.get_secret_value()
    wrong = Refused(
        f"{settings.model_api} does not accept the model key: "
        "make an API key in the provider's console, and give it as HQ_MODEL_KEY."
    )
    if not re.fullmatch(r"[!-~]+", key):
        raise wrong
    models = {"HQ_PRODUCER_MODEL": settings.producer_model, "HQ_ROLE_MODEL": settings.role_model}
    for setting, model in models.items():
        reply = _post(
            settings.model_api,
            "/v1/messages/count_tokens",
            "HQ_MODEL_API",
            headers={"x-api-key": key, "anthropic-version": "2023-06-01"},
            json={"model": model, "messages": [{"role": "user", "content": "Hello"}]},
        )
        if reply.status_code in (401, 403):
            raise wrong
        if reply.status_code in (400, 404):
            # An unknown model and empty credit both come so, and only the body tells them apart.
            said = " ".join(reply.text.replace(key, "***").split())[:300]
            raise Refused(
                f"{settings.model_api} refused to count tokens for {model} ({said}): "
                f"check the account's credit, {setting} and HQ_MODEL_API."
            )
        _field(reply, "HQ_MODEL_API", "input_tokens")


def _post(base: str, path: str, setting: str, **request: Any) -> httpx.Response:
    try:
        return httpx.post(base + path, timeout=TIMEOUT_SECONDS, **request)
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
