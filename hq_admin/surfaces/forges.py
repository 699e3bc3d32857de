"""Recognising a surface's forge, and getting a token that works there."""

import re
import sys
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from typing import Any, Self

import click

from hq_admin.connect import database
from hq_admin.output import echo
from hq_core.base.errors import Refused
from hq_core.base.settings import SETTINGS_FILE, Settings
from hq_core.model.forges import Hosting, Kind
from hq_core.records.delivery.surfaces import find_surface
from workers.base.forge_tokens import save_token, setting_names, token_for
from workers.base.git_address import Address, address_of
from workers.forges.connect import FORGES, recognise

NO_FORGE = "none"


@dataclass(frozen=True)
class ForgeOptions:
    kind: str | None = None
    site: str | None = None
    bots: tuple[str, ...] = ()

    @classmethod
    def taken_from(cls, options: dict[str, Any]) -> Self:
        site = options.pop("forge_url")
        if site and not re.fullmatch(r"https?://[^\s/@]+(/\S*)?", site):
            raise Refused("--forge-url is the forge's front page, such as https://git.example.com.")
        return cls(options.pop("forge"), site and site.rstrip("/"), options.pop("bots"))

    def filled_from(self, hosting: Hosting | None) -> Self:
        if not hosting:
            return self
        return replace(self, site=self.site or hosting.site, bots=self.bots or tuple(hosting.bots))

    @property
    def named_bots(self) -> list[str]:
        return [bot.removeprefix("@") for bot in self.bots if bot]


def connect_forge(
    settings: Settings, location: str, wish: ForgeOptions, token: str = ""
) -> Hosting | None:
    """Finds the surface's forge, or None for plain git.

    `token` was written into the address, and is kept apart from it.
    """
    found, kind = address_of(location), None
    address = Address(wish.site or found.site, found.repository) if found else None
    if address and address.repository and wish.kind != NO_FORGE:
        kind = Kind(wish.kind) if wish.kind else recognise(address)
    if not (address and kind):
        if wish.kind != NO_FORGE and (wish.kind or wish.site or wish.named_bots):
            raise Refused(
                "No forge is found there: give the repository's URL, which ends in OWNER/NAME, "
                "and if need be --forge and --forge-url."
            )
        if found and token:
            save_token(settings, found, token)
        if found and wish.kind != NO_FORGE:
            echo("It is plain git, so HQ will push to the base itself. For a forge, give --forge.")
        return None
    known = ""
    with suppress(Refused):  # a token that the vault's key does not open is asked for again
        known = token_for(settings, address)
    token = token or known or _ask_for_token(settings, kind, address)
    _try_token(kind, address, token)
    if token != known:
        save_token(settings, address, token)
    echo(f"It is on {FORGES[kind].title}, and the token can open pull requests there.")
    return Hosting(
        kind=kind, site=address.site, repository=address.repository, bots=wish.named_bots
    )


def replace_token(name: str) -> None:
    with database() as (settings, db):
        with db.read() as tx:
            hosting = tx.get(Hosting, find_surface(tx, name).id)
        _replace_token(settings, name, hosting)


def _replace_token(settings: Settings, name: str, hosting: Hosting | None) -> None:
    if not hosting:
        raise Refused(f"{name} is on no forge: see `hq surface set {name} --forge`.")
    address = Address(hosting.site, hosting.repository)
    is_typed = sys.stdin.isatty()
    token = (
        _ask_for_token(settings, hosting.kind, address) if is_typed else sys.stdin.read().strip()
    )
    if not token:
        raise Refused("No token came on standard input: pipe one in, or use a terminal.")
    _try_token(hosting.kind, address, token)
    save_token(settings, address, token)
    echo("The token works, and is saved.")


def _try_token(kind: Kind, address: Address, token: str) -> None:
    with closing(FORGES[kind](address, token)) as forge:
        forge.require_rights()


def _ask_for_token(settings: Settings, kind: Kind, address: Address) -> str:
    forge = FORGES[kind]
    need = f"HQ needs a {forge.title} token. {forge.token_advice.format(site=address.site)}"
    if not sys.stdin.isatty():
        raise Refused(
            f"{need} Run this in a terminal to be asked, or set {setting_names(address)[1]} in "
            f"{settings.home / SETTINGS_FILE}. To do without pull requests, give --forge none."
        )
    echo(need)
    return str(click.prompt("Token (hidden as you type)", hide_input=True)).strip()
