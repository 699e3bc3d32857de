"""A call of a hook, and a post to a channel: one POST, never redirected or repeated."""

import json
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import httpx

from hq_core.base.errors import Refused, Unavailable
from hq_core.base.limits import KIB
from hq_core.base.plain_text import one_line
from workers.forges.api import ssl_context

ANSWER_BYTES = 64 * KIB
CHANNEL_SECONDS = 60
# No byte of the request has left when one of these is raised.
NOT_SENT = (
    httpx.ConnectError,
    httpx.ConnectTimeout,
    httpx.ProxyError,
    httpx.LocalProtocolError,
    httpx.InvalidURL,
    UnicodeError,
)


def call_hook(
    address: str, token: str, body: Mapping[str, str], seconds: int, begin: Callable[[], None]
) -> tuple[int, str]:
    """Returns the status, and the start of the answer."""
    headers = {"authorization": f"Bearer {token}"} if token else {}
    begin()
    return _post(address, seconds, headers=headers, json=dict(body) or None)


def post_to_channel(api: str, token: str, chat: str, text: str, begin: Callable[[], None]) -> str:
    begin()
    fields = {"chat_id": chat, "text": text}
    status, said = _post(f"{api}/bot{token}/sendMessage", CHANNEL_SECONDS, data=fields)
    if status == 200:
        return chat
    with suppress(ValueError, LookupError, TypeError):
        said = str(json.loads(said)["description"])
    if status >= 500:
        raise Unavailable(f"Telegram failed ({one_line(said)})")
    advice = f": the bot must be an admin of {chat}" if status in (400, 403) else ""
    raise Refused(f"Telegram refused ({one_line(said)}){advice}.")


def _post(address: str, seconds: int, **request: Any) -> tuple[int, str]:
    """Errors name only their kind where the library's text could quote a key."""
    answer, deadline = b"", time.monotonic() + seconds
    try:
        with (
            httpx.Client(timeout=seconds, verify=ssl_context()) as client,
            client.stream("POST", address, **request) as reply,
            suppress(httpx.HTTPError),  # The status has come, and says what happened.
        ):
            for chunk in reply.iter_bytes():
                answer += chunk
                if len(answer) > ANSWER_BYTES or time.monotonic() > deadline:
                    break
    except NOT_SENT as failure:
        is_network = isinstance(failure, httpx.ConnectError)
        cause = one_line(str(failure)) if is_network else type(failure).__name__
        raise Refused(f"HQ could not make the call ({cause}).") from None
    except httpx.HTTPError as failure:
        raise Unavailable(f"no answer came ({type(failure).__name__})") from None
    return reply.status_code, answer.decode(errors="replace")
