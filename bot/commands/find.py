from bot.commands import slow_command
from hq_core.base.storage.database import Database
from hq_core.records.chat.language import phrase
from hq_core.views.board.report import found_lines
from hq_core.views.board.search import find_tasks

SHOWN = 10
TITLE_CHARACTERS = 60


@slow_command("find", "menu-find")
def find(db: Database, argument: str) -> str:
    """It looks in every goal. Not in the door's transaction, as it may have an index to finish."""
    with db.write_unlocked() as tx:
        if not argument.strip():
            return phrase(tx, "find-what")
        found = find_tasks(tx, None, argument, SHOWN + 1)
        more = [phrase(tx, "find-more")] if found[SHOWN:] else []
        return "\n".join(found_lines(tx, found[:SHOWN], TITLE_CHARACTERS, mixed=True) + more)
