"""What a producer needs in order to talk to the owner. A tact on other items gets none of it."""

from hq_core.base.storage.database import Tx
from hq_core.base.texts import render
from hq_core.model.team import Run
from hq_core.records.inbox.handed_words import owners_items
from hq_core.views.board.needs_owner import all_that_waits
from hq_core.views.board.report import waiting_lines
from hq_core.views.chat.conversation import conversation_page
from hq_core.views.veil import veiled_lines

LISTED = 5
TITLE_CHARACTERS = 60


def conversation(tx: Tx, tact: Run) -> str:
    if not (in_hand := owners_items(tx, tact)):
        return ""
    waiting = waiting_lines(tx, all_that_waits(tx, LISTED), TITLE_CHARACTERS)
    return render(
        "chat/opening.md",
        page=conversation_page(tx, tact, in_hand),
        waiting=veiled_lines(tx, tact, waiting),
    )
