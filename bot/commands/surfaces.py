import re

from bot.commands import command, refuse_argument
from hq_core.base.storage.database import Tx
from hq_core.model.delivery import Surface
from hq_core.records.chat.language import phrase
from hq_core.records.delivery.kept import is_kept
from hq_core.records.delivery.surfaces import all_surfaces, recipe_of


@command("surfaces", "menu-surfaces")
def surfaces(tx: Tx, argument: str) -> str:
    refuse_argument(tx, "/surfaces", argument)
    lines = [_described(tx, each) for each in all_surfaces(tx)]
    return "\n".join(lines) or phrase(tx, "first-surface")


def _described(tx: Tx, surface: Surface) -> str:
    address = re.sub(r"://[^/]*@", "://", surface.location)  # which can hold a token
    line = phrase(
        tx,
        "surface-line",
        name=surface.name,
        location=phrase(tx, "surface-kept") if is_kept(surface.location) else address,
        branch=surface.branch,
        checks=len(recipe_of(surface).checks),
    )
    if not surface.setup_failure:
        return line
    return f"{line}\n{phrase(tx, 'surface-setup-fails', reason=surface.setup_failure)}"
