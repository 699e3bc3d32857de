"""OpenAI's "Sign in with ChatGPT" for open-source programs that run on the owner's own machine."""

import asyncio
import os
import select
import socket
import sys
import uuid
from contextlib import suppress
from urllib.parse import parse_qsl

import click
import httpx2
from pydantic_ai.exceptions import UserError
from pydantic_ai.providers.openai_chatgpt import (
    CredentialsRefreshError,
    OpenAIChatGPTCredentials,
    OpenAIChatGPTOAuthFlow,
)

from hq_core.base.errors import Refused, Unavailable
from hq_core.base.plain_text import one_line
from hq_core.base.settings import SETTINGS_FILE, Settings
from hq_core.base.storage import preferences
from hq_core.base.storage.database import Database
from hq_core.base.storage.vault import VAULT_KEY, forget_secret, vault_key
from hq_core.records.budgets.plan import SIGN_IN, USAGE_PAGE, SignIn, keep_sign_in, stored_sign_in
from hq_core.records.budgets.providers import CHATGPT
from hq_core.rules.budgets.cool_down import try_provider_again
from workers.models.plan_tokens import LIFETIME, revoke

OAUTH_API = "https://auth.openai.com/api/accounts/oauth"
LOOPBACK = "127.0.0.1"
USUAL_PORT = 1455
POLL_SECONDS = 0.1
# Neither is a secret. OpenAI asks that they outlive a sign-in, so that HQ registers only once.


def sign_in(db: Database, settings: Settings, *, another_account: bool = False) -> None:
    with db.write(wake=False) as tx:
        host_id = preferences.CHATGPT_HOST_ID.get(tx) or uuid.uuid4().urn
        preferences.CHATGPT_HOST_ID.set(tx, host_id)
        client_id = None if another_account else preferences.CHATGPT_CLIENT_ID.get(tx)
        asks_again = {"prompt": "consent"} if preferences.CHATGPT_DECLINED.get(tx) else None
    redirect = f"http://{LOOPBACK}:{_free_port()}/auth/callback"
    flow = OpenAIChatGPTOAuthFlow(
        app_name="HQ", host_id=host_id, client_id=client_id, redirect_uri=redirect
    )
    click.echo(
        f"Continue with ChatGPT. Open this address in any browser:\n\n"
        f"{flow.authorization_url(extra_params=asks_again)}\n\n"
        f"On another machine, the browser ends on a page at {LOOPBACK} that does not load.\n"
        "Paste that page's whole address here, and press Enter."
    )
    try:
        granted = asyncio.run(_credentials(flow))
    except (UserError, CredentialsRefreshError) as failure:
        raise Refused(
            f"The sign-in failed ({one_line(str(failure), 300)}): check that the account has a "
            "paid plan, and run `hq login chatgpt` again."
        ) from None
    except httpx2.HTTPError as failure:
        cause = type(failure).__name__
        raise Unavailable(f"Cannot reach {OAUTH_API} ({cause}): check the network.") from None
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


def _keep(db: Database, settings: Settings, granted: OpenAIChatGPTCredentials) -> None:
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
        keep_sign_in(tx, settings, kept)
    with db.write() as tx:
        try_provider_again(tx, CHATGPT)
    click.echo(f"Signed in. HQ's use counts against your plan's limits: see {USAGE_PAGE}")
    if not had_key:
        click.echo(
            f"The tokens are encrypted with a new {VAULT_KEY} in {settings.home / SETTINGS_FILE}. "
            "A worker on another host, or in another container, needs it too."
        )


def _free_port() -> int:
    """OpenAI lets only the port vary. The usual one is easier to forward over SSH."""
    with suppress(OSError), socket.create_server((LOOPBACK, USUAL_PORT)) as usual:
        return int(usual.getsockname()[1])
    with socket.create_server((LOOPBACK, 0)) as spare:
        return int(spare.getsockname()[1])


async def _credentials(flow: OpenAIChatGPTOAuthFlow) -> OpenAIChatGPTCredentials:
    """From the browser's own redirect or from its pasted address, whichever comes first."""
    redirected = asyncio.create_task(flow.exchange_code_from_callback())
    pasted = asyncio.create_task(_pasted_answer(flow))
    await asyncio.wait([redirected, pasted], return_when=asyncio.FIRST_COMPLETED)
    if redirected.done() or (answer := pasted.result()) is None:
        pasted.cancel()
        return await redirected
    redirected.cancel()
    if "code" not in answer:
        raise UserError(f"OpenAI said {answer.get('error', 'nothing')}")
    return await flow.exchange_code(answer["code"], client_id=answer.get("client_id"))


async def _pasted_answer(flow: OpenAIChatGPTOAuthFlow) -> dict[str, str] | None:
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
