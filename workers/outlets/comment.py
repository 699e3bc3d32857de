"""A comment on an issue, from the account of the surface's token."""

from collections.abc import Callable, Mapping

from hq_core.base.errors import Refused
from workers.forges.api import Declined, Throttled
from workers.forges.forge import Forge


def post_comment(forge: Forge, values: Mapping[str, str], begin: Callable[[], None]) -> str:
    if not values["url"].startswith(f"{forge.address.site}/{forge.address.repository}/"):
        raise Refused("The surface has moved to another repository since this was shown.")
    issue = f"{forge.root}/issues/{values['issue']}"
    forge.api.get(issue)  # A forge that is down is found out before the point of no return.
    begin()
    try:
        return str(forge.api.send("POST", f"{issue}/comments", body=values["text"])["html_url"])
    except Throttled as throttled:
        raise Refused(str(throttled)) from None
    except Declined as declined:
        raise Refused(
            f"{forge.api.host} refused ({declined.said}): the token must be able to write issues."
        ) from None
