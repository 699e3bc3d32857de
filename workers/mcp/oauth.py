"""OAuth is the SDK's. HQ gives it the vault, so that every worker shares one sign-in."""

import asyncio
import json
import time
from typing import Any

from mcp.client.oauth import AuthorizationHandler, OAuthApp, StoredTokens, StoreKey, UserAuth

from hq_core.base.storage.database import Tx
from hq_core.base.storage.vault import read_secret, store_encrypted
from hq_core.records.mcp.servers import sign_in_name
from workers.mcp.link import Link


def auth_for(link: Link, handler: AuthorizationHandler | None = None) -> UserAuth:
    """With no `handler` it renews tokens, and never asks anyone to sign in."""
    app = OAuthApp("HQ", store=VaultStore(link), authorization_handler=handler)
    return app.auth(link.connection.url, user_id="owner")


class VaultStore:
    """All of a server's values are one secret, which goes when the server does."""

    def __init__(self, link: Link) -> None:
        self._link, self._name = link, sign_in_name(link.name)

    async def get(self, key: StoreKey, /) -> str | None:
        return await asyncio.to_thread(self._get, key)

    async def compare_and_set(
        self, key: StoreKey, expected: str | None, value: str | None, ttl: int | None, /
    ) -> bool:
        return await asyncio.to_thread(self._swap, key, expected, value, ttl)

    def _get(self, key: StoreKey) -> str | None:
        with self._link.db.read() as tx:
            value: str | None = self._values(tx).get(str(key), [None])[0]
        self._hide(key, value)
        return value

    def _swap(
        self, key: StoreKey, expected: str | None, value: str | None, ttl: int | None
    ) -> bool:
        self._hide(key, value)
        with self._link.db.write(wake=False) as tx:
            values = self._values(tx)
            if values.pop(str(key), [None])[0] != expected:
                return False
            if value is not None:
                values[str(key)] = [value, None if ttl is None else time.time() + ttl]
            store_encrypted(tx, self._link.settings, self._name, json.dumps(values))
        return True

    def _values(self, tx: Tx) -> dict[str, Any]:
        stored = json.loads(read_secret(tx, self._link.settings, self._name) or "{}")
        return {key: [v, end] for key, (v, end) in stored.items() if not end or end > time.time()}

    def _hide(self, key: StoreKey, value: str | None) -> None:
        if (
            key.kind == "tokens"
            and value
            and (kept := StoredTokens.model_validate_json(value).tokens)
        ):
            self._link.hidden.update(filter(None, (kept.access_token, kept.refresh_token)))
