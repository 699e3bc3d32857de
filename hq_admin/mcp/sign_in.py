"""Signing in to a server with OAuth, in a browser on this machine or on another."""

import asyncio
import os
import sys
from contextlib import suppress

import click
import httpx2
from mcp.client.oauth import OAuthError, PreRegistrationRequiredError, authorize_in_browser

from hq_core.base.errors import Refused
from hq_core.base.plain_text import one_line
from workers.mcp.link import Link
from workers.mcp.oauth import auth_for

LOOPBACK = "http://127.0.0.1:"


def sign_in(link: Link) -> None:
    click.echo(
        f"{link.name} asks you to sign in. On another machine, the browser ends on a page at "
        "127.0.0.1 that does not load: paste that page's whole address here, and press Enter."
    )
    try:
        asyncio.run(_authorize(link))
    except PreRegistrationRequiredError:
        raise Refused(
            f"{link.name} lets no new program register for OAuth. Make a token there, "
            "and give it with --header 'Authorization: Bearer ${SECRET}'."
        ) from None
    except OAuthError as failure:
        why = one_line(link.blanked(str(failure)), 400).rstrip(".")
        raise Refused(
            f"The sign-in to {link.name} failed: {why}. If it takes a key, give that with --header."
        ) from None


async def _authorize(link: Link) -> None:
    relay = asyncio.create_task(_relay_pasted_address())
    try:
        await auth_for(link, authorize_in_browser).authorize()
    finally:
        relay.cancel()


async def _relay_pasted_address() -> None:
    """Opens it in the browser's place. No thread waits on the terminal, as it would eat a line."""
    loop, lines = asyncio.get_running_loop(), asyncio.Queue[bytes]()
    try:
        terminal = sys.stdin.fileno()
        loop.add_reader(terminal, lambda: lines.put_nowait(os.read(terminal, 65536)))
    except OSError:  # The input is a file, in which nobody will paste.
        return
    try:
        while line := await lines.get():
            address = line.decode(errors="replace").strip().strip("\"'<>")
            with suppress(httpx2.HTTPError, httpx2.InvalidURL):
                if address.startswith(LOOPBACK) and httpx2.URL(address).host == "127.0.0.1":
                    async with httpx2.AsyncClient(trust_env=False) as client:
                        if (await client.get(address)).is_success:
                            return
            click.echo(f"That is not the answer to this sign-in. It starts {LOOPBACK}")
    finally:
        loop.remove_reader(terminal)
