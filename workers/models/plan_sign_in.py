"""The OAuth flow that signs in to a ChatGPT plan."""

import asyncio
import socket
from collections.abc import Callable, Coroutine
from contextlib import suppress

import httpx2
from pydantic_ai.exceptions import UserError
from pydantic_ai.providers.openai_chatgpt import (
    CredentialsRefreshError,
    OpenAIChatGPTCredentials,
    OpenAIChatGPTOAuthFlow,
)

from hq_core.base.errors import Refused, Unavailable
from hq_core.base.plain_text import one_line

OAUTH_API = "https://auth.openai.com/api/accounts/oauth"
LOOPBACK = "127.0.0.1"
USUAL_PORT = 1455

Flow = OpenAIChatGPTOAuthFlow
Granted = OpenAIChatGPTCredentials
Paste = Callable[[Flow], Coroutine[None, None, dict[str, str] | None]]


def new_flow(host_id: str, client_id: str | None) -> Flow:
    redirect = f"http://{LOOPBACK}:{_free_port()}/auth/callback"
    return Flow(app_name="HQ", host_id=host_id, client_id=client_id, redirect_uri=redirect)


def finish(flow: Flow, paste: Paste) -> Granted:
    try:
        return asyncio.run(_credentials(flow, paste))
    except (UserError, CredentialsRefreshError) as failure:
        raise Refused(
            f"The sign-in failed ({one_line(str(failure), 300)}): check that the account has a "
            "paid plan, and run `hq login chatgpt` again."
        ) from None
    except httpx2.HTTPError as failure:
        cause = type(failure).__name__
        raise Unavailable(f"Cannot reach {OAUTH_API} ({cause}): check the network.") from None


def _free_port() -> int:
    """OpenAI lets only the port vary. The usual one is easier to forward over SSH."""
    with suppress(OSError), socket.create_server((LOOPBACK, USUAL_PORT)) as usual:
        return int(usual.getsockname()[1])
    with socket.create_server((LOOPBACK, 0)) as spare:
        return int(spare.getsockname()[1])


async def _credentials(flow: Flow, paste: Paste) -> Granted:
    """From the browser's own redirect or from its pasted address, whichever comes first."""
    redirected = asyncio.create_task(flow.exchange_code_from_callback())
    pasted = asyncio.create_task(paste(flow))
    await asyncio.wait([redirected, pasted], return_when=asyncio.FIRST_COMPLETED)
    if redirected.done() or (answer := pasted.result()) is None:
        pasted.cancel()
        return await redirected
    redirected.cancel()
    if "code" not in answer:
        raise UserError(f"OpenAI said {answer.get('error', 'nothing')}")
    return await flow.exchange_code(answer["code"], client_id=answer.get("client_id"))
