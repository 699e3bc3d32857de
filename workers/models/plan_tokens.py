"""The access token of the owner's ChatGPT plan. One process at a time renews it."""

from datetime import timedelta

import httpx
from pydantic import BaseModel, Field, ValidationError
from sqlalchemy import text

from hq_core.base.errors import Refused, Unavailable
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Database, Tx
from hq_core.records.budgets.plan import SignIn, store_sign_in, stored_sign_in
from hq_core.records.budgets.providers import OPENAI

LIFETIME = timedelta(hours=1)
# OpenAI allows a renewal from about six minutes before the end.
RENEWED_BEFORE = timedelta(minutes=4)
TIMEOUT_SECONDS = 20
# A process that freezes while it renews must not hold the others for ever.
_END_IF_FROZEN = text("SET LOCAL idle_in_transaction_session_timeout = '90s'")


class _Tokens(BaseModel):
    access_token: str = Field(min_length=1)
    refresh_token: str = Field(min_length=1)
    expires_in: timedelta = LIFETIME


def access_token(db: Database, settings: Settings) -> str:
    """Raises `Refused` when only the owner can help, and `Unavailable` when a later try may."""
    with db.write_unlocked() as tx:
        sign_in = _require_sign_in(tx, settings, lock=False)
        if _is_due(tx, sign_in):
            # A refresh token works once, and a second use can end the whole sign-in.
            tx.execute(_END_IF_FROZEN)
            sign_in = _require_sign_in(tx, settings, lock=True)
            if _is_due(tx, sign_in):
                sign_in = _renewed(tx, sign_in)
                store_sign_in(tx, settings, sign_in)
    return sign_in.access_token


def revoke(sign_in: SignIn) -> bool:
    """Revokes the sign-in, and returns whether OpenAI confirmed it."""
    form = {"token": sign_in.refresh_token, "token_type_hint": "refresh_token"}
    try:
        return _post(sign_in, "revoke", form).is_success
    except Unavailable:
        return False


def _require_sign_in(tx: Tx, settings: Settings, *, lock: bool) -> SignIn:
    if (sign_in := stored_sign_in(tx, settings, lock=lock)) is None:
        raise Refused("HQ is not signed in to ChatGPT: run `hq login chatgpt`.")
    return sign_in


def _is_due(tx: Tx, sign_in: SignIn) -> bool:
    return sign_in.expires_at - tx.now < RENEWED_BEFORE


def _renewed(tx: Tx, sign_in: SignIn) -> SignIn:
    """Renews the tokens. No error quotes the reply, as that can hold a token."""
    form = {"grant_type": "refresh_token", "refresh_token": sign_in.refresh_token}
    reply = _post(sign_in, "token", form | {"resource": OPENAI})
    if reply.status_code in (400, 401):
        raise Refused("The ChatGPT sign-in has ended: run `hq login chatgpt`.")
    try:
        tokens = _Tokens.model_validate_json(reply.content)
    except ValidationError:
        raise Unavailable(
            f"OpenAI did not renew the ChatGPT sign-in (HTTP {reply.status_code}): try again later."
        ) from None
    renewed = tokens.model_dump(exclude={"expires_in"})
    return sign_in.model_copy(update=renewed | {"expires_at": tx.now + tokens.expires_in})


def _post(sign_in: SignIn, path: str, form: dict[str, str]) -> httpx.Response:
    address, form = f"{sign_in.oauth_api}/{path}", form | {"client_id": sign_in.client_id}
    try:
        return httpx.post(address, data=form, timeout=TIMEOUT_SECONDS)
    except httpx.HTTPError as failure:
        raise Unavailable(
            f"Cannot reach {sign_in.oauth_api} ({type(failure).__name__}): check the network."
        ) from None
