"""The owner's sign-in to their ChatGPT plan, as it is kept for every worker."""

from datetime import datetime

from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import exists, select

from hq_core.base.settings import Settings
from hq_core.base.storage.database import Tx
from hq_core.base.storage.tables import Secret
from hq_core.base.storage.vault import read_secret, store_encrypted

SIGN_IN = "ChatGPT sign-in"
USAGE_PAGE = "https://chatgpt.com/settings/usage"


class SignIn(BaseModel):
    model_config = ConfigDict(frozen=True, hide_input_in_errors=True)

    oauth_api: str  # that issued the tokens; the refresh token goes nowhere else
    client_id: str
    access_token: str = Field(repr=False)
    refresh_token: str = Field(repr=False)
    expires_at: datetime


def is_signed_in(tx: Tx) -> bool:
    return bool(tx.scalar(select(exists().where(Secret.name == SIGN_IN))))


def stored_sign_in(tx: Tx, settings: Settings, *, lock: bool = False) -> SignIn | None:
    stored = read_secret(tx, settings, SIGN_IN, lock=lock)
    return SignIn.model_validate_json(stored) if stored else None


def store_sign_in(tx: Tx, settings: Settings, sign_in: SignIn) -> None:
    store_encrypted(tx, settings, SIGN_IN, sign_in.model_dump_json())
