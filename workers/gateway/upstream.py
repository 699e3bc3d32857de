"""The connection to a provider. The key is added here, and goes to no other address."""

import ssl
from collections.abc import Mapping
from contextlib import suppress
from functools import cache

import aiohttp

from hq_core.budgets.providers import Provider

PASSED_ON = ("anthropic-version", "anthropic-beta", "accept")
ERROR_BYTES = 64 * 1024
# A reply that is not streamed is silent until it is whole.
PATIENCE = aiohttp.ClientTimeout(sock_connect=15, sock_read=900)
BRIEF = aiohttp.ClientTimeout(total=20)

DROPPED = (aiohttp.ClientError, TimeoutError)
NEVER_SENT = (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, aiohttp.InvalidURL)


@cache
def trusted_certificates() -> ssl.SSLContext:
    return ssl.create_default_context()


class Upstream:
    def __init__(self, provider: Provider) -> None:
        self._provider = provider
        # A connection that the provider closed while idle would look like a dropped request.
        connector = aiohttp.TCPConnector(ssl=trusted_certificates(), keepalive_timeout=4)
        self._client = aiohttp.ClientSession(connector=connector)

    async def close(self) -> None:
        await self._client.close()

    async def post(
        self,
        path: str,
        body: bytes,
        asked: Mapping[str, str],
        patience: aiohttp.ClientTimeout = PATIENCE,
    ) -> aiohttp.ClientResponse:
        headers = {name: asked[name] for name in PASSED_ON if name in asked}
        headers |= {"content-type": "application/json", **self._provider.headers}
        address = self._provider.api + path
        return await self._client.post(
            address, data=body, headers=headers, allow_redirects=False, timeout=patience
        )

    async def short_body(self, answer: aiohttp.ClientResponse) -> bytes:
        """An error can quote the key, which the agent must not see."""
        body = b""
        with suppress(*DROPPED):
            async for chunk in answer.content.iter_any():
                if len(body := body + chunk) > ERROR_BYTES:
                    break
        key = self._provider.key.get_secret_value().encode()
        return (body.replace(key, b"[key]") if key else body)[:ERROR_BYTES]

    async def count(self, body: bytes, asked: Mapping[str, str]) -> tuple[int, bytes] | None:
        """The free token count, as a status and a body. None when nothing answers."""
        try:
            async with await self.post("/v1/messages/count_tokens", body, asked, BRIEF) as answer:
                return answer.status, await self.short_body(answer)
        except DROPPED:
            return None
