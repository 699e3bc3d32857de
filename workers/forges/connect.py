"""From an address or a surface to the forge that it lives on."""

from contextlib import closing, suppress

import httpx

from hq_core.base.settings import Settings
from hq_core.model.delivery import Surface
from hq_core.model.forges import Hosting, Kind
from workers.base.forge_tokens import require_token
from workers.base.git_address import GITHUB, Address
from workers.forges.api import ssl_context
from workers.forges.forge import Forge
from workers.forges.gitea import Gitea
from workers.forges.github import GitHub
from workers.workspace.mirrors import surface_folder

FORGES: dict[Kind, type[Forge]] = {Kind.GITHUB: GitHub, Kind.GITEA: Gitea}
PROBE_SECONDS = 5


def recognise(address: Address) -> Kind | None:
    """Finds which forge a site runs. It sends no token, as the site is not yet known."""
    if not address.repository:
        return None
    if address.site == GITHUB:
        return Kind.GITHUB
    with (
        suppress(httpx.HTTPError, httpx.InvalidURL),
        httpx.Client(timeout=PROBE_SECONDS, verify=ssl_context()) as client,
    ):
        reply = client.get(f"{Gitea.api_url(address.site)}/version")
        if reply.text.startswith(('{"version":', '{"message":"Only signed in user')):
            return Kind.GITEA
        reply = client.get(f"{GitHub.api_url(address.site)}/meta")
        if "x-github-enterprise-version" in reply.headers:
            return Kind.GITHUB
    return None


def forge_of(settings: Settings, surface: Surface, hosting: Hosting) -> closing[Forge]:
    address = Address(hosting.site, hosting.repository)
    cache = surface_folder(settings, surface) / "replies"
    return closing(FORGES[hosting.kind](address, require_token(settings, address), cache))


def check_token(settings: Settings, surface: Surface, hosting: Hosting) -> str:
    """A line that says the token works. Raises `HQError`, with the fix, if it does not."""
    with forge_of(settings, surface, hosting) as forge:
        forge.require_rights()
        return f"the token can open pull requests in {hosting.repository} on {forge.title}"
