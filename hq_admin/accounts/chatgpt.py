"""OpenAI's "Sign in with ChatGPT" for open-source programs that run on the owner's own machine."""

import asyncio
import os
import select
import sys
import uuid
from urllib.parse import parse_qsl

import click

from hq_core.base.errors import Refused
from hq_core.base.settings import SETTINGS_FILE, Settings
from hq_core.base.storage import preferences
from hq_core.base.storage.database import Database
from hq_core.base.storage.vault import VAULT_KEY, forget_secret, vault_key
from hq_core.records.budgets.plan import SIGN_IN, USAGE_PAGE, SignIn, store_sign_in, stored_sign_in
from hq_core.records.budgets.providers import CHATGPT
from hq_core.rules.budgets.cool_down import try_provider_again
from workers.models.plan_sign_in import (
    LOOPBACK,
    OAUTH_API,
    Flow,
    Granted,
    finish,
    new_flow,
)
from workers.models.plan_tokens import LIFETIME, revoke

POLL_SECONDS = 0.1


def sign_in(db: Database, settings: Settings, *, another_account: bool = False) -> None:
    # These ids are no secret. OpenAI asks that they outlive a sign-in, so HQ registers once.
    with db.write(wake=False) as tx:
        host_id = preferences.CHATGPT_HOST_ID.get(tx) or uuid.uuid4().urn
        preferences.CHATGPT_HOST_ID.set(tx, host_id)
        client_id = None if another_account else preferences.CHATGPT_CLIENT_ID.get(tx)
        asks_again = {"prompt": "consent"} if preferences.CHATGPT_DECLINED.get(tx) else None
    flow = new_flow(host_id, client_id)
    click.echo(
        f"Continue with ChatGPT. Open this address in any browser:\n\n"
        f"{flow.authorization_url(extra_params=asks_again)}\n\n"
        f"On another machine, the browser ends on a page at {LOOPBACK} that does not load.\n"
        "Paste that page's whole address here, and press Enter."
    )
    try:
        granted = finish(flow, _pasted_answer)
    finally:
        if flow.client_id:
            with db.write(wake=False) as tx:
                preferences.CHATGPT_CLIENT_ID.set(tx, flow.client_id)
    _keep(db, settings, granted)


def sign_out(db: Database, settings: Settings) -> str:
    with db.write_unlocked() as tx:
        try:
            kept = stored_sign_in(tx, settings, lock=True)
            if kept is None:
                return "HQ is not signed in to ChatGPT."
        except Refused:  # the vault's key is lost, so the tokens can only be thrown away
            kept = None
        forget_secret(tx, SIGN_IN)
    if kept and revoke(kept):
        return "Signed out."
    return "Signed out here, but OpenAI did not confirm it: disconnect HQ in ChatGPT's settings."


def _keep(db: Database, settings: Settings, granted: Granted) -> None:
    with db.write(wake=False) as tx:
        preferences.CHATGPT_DECLINED.set(tx, not granted.plan_usage_granted)
    if not granted.plan_usage_granted:
        raise Refused("You did not let HQ use your plan: run `hq login chatgpt`, and allow that.")
    had_key = vault_key(settings)
    # This may wait for a worker that is renewing the old tokens, so it takes no write lock.
    with db.write_unlocked() as tx:
        kept = SignIn(
            oauth_api=OAUTH_API,
            client_id=granted.client_id,
            access_token=granted.access_token,
            refresh_token=granted.refresh_token,
            expires_at=tx.now + LIFETIME,
        )
        store_sign_in(tx, settings, kept)
    with db.write() as tx:
        try_provider_again(tx, CHATGPT)
    click.echo(f"Signed in. HQ's use counts against your plan's limits: see {USAGE_PAGE}")
    if not had_key:
        click.echo(
            f"The tokens are encrypted with a new {VAULT_KEY} in {settings.home / SETTINGS_FILE}. "
            "A worker on another host, or in another container, needs it too."
        )


async def _pasted_answer(flow: Flow) -> dict[str, str] | None:
    """None at the end of input. No thread waits on the terminal, as it would eat the next line."""
    line = b""
    while True:
        if not select.select([sys.stdin], [], [], 0)[0]:
            await asyncio.sleep(POLL_SECONDS)
            continue
        line += (byte := os.read(sys.stdin.fileno(), 1))
        if byte not in (b"", b"\n"):
            continue
        address = line.decode(errors="replace").strip().strip("\"'<>")
        answer = dict(parse_qsl(address.partition("?")[2].partition("#")[0]))
        if answer.get("state") == flow.state and answer.keys() & {"code", "error"}:
            return answer
        if address:
            click.echo(f"That is not the answer to this sign-in. It starts {flow.redirect_uri}?")
        if not byte:
            return None
        line = b""
