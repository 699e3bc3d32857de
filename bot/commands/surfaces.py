import re

from bot.commands import command
from hq_core.chat.language import phrase
from hq_core.delivery.surfaces import all_surfaces, recipe_of
from hq_core.storage.database import Tx


@command("surfaces", "menu-surfaces")
def surfaces(tx: Tx, argument: str) -> str:
    lines = [
        phrase(
            tx,
            "surface-line",
            name=surface.name,
            location=re.sub(r"://[^/]*@", "://", surface.location),  # which can hold a token
            branch=surface.branch,
            checks=len(recipe_of(surface).checks),
        )
        for surface in all_surfaces(tx)
    ]
    return "\n".join(lines) or phrase(tx, "first-surface")
