"""The producer reads the same board, costs and chat as the owner."""

from contextlib import suppress
from typing import Literal

from hq_core.base.errors import Refused
from hq_core.base.limits import CONVERSATION_PAGED
from hq_core.base.storage.blobs import load_blob
from hq_core.base.storage.database import Tx
from hq_core.base.texts import render
from hq_core.model.goals import Goal
from hq_core.model.team import Run
from hq_core.records.goals.documents import find_document
from hq_core.records.inbox.handed_words import owners_items
from hq_core.views.board.report import found_lines, overview_lines
from hq_core.views.board.search import find_tasks
from hq_core.views.board.view import CARDS, board_of
from hq_core.views.budgets.report import costs_in_brief
from hq_core.views.chat.conversation import conversation_page
from hq_core.views.manual import look_up
from hq_core.views.setup import setup_text
from hq_core.views.veil import veiled_lines
from workers.agents.documents import hand_document
from workers.agents.handouts import Handouts
from workers.agents.toolbox import ProducerContext, ProducerTool

FOUND = 15
SHOWN_BYTES = 16_000
TITLE_CHARACTERS = 100


class Look(ProducerTool):
    """See the board or the costs: do so before you say how things stand. search: all tasks that
    hold every word of `words`. chat: earlier messages, by `words` or past the `skip` newest.
    manual: HQ's, by English `words`. setup: its roles, connections and settings. document: the one
    named in `words`."""

    only_reads = True
    what: Literal["board", "costs", "search", "chat", "manual", "setup", "document"]
    words: str = ""
    skip: int = 0

    def run(self, context: ProducerContext) -> str:
        if self.what == "search" and not self.words.strip():
            raise Refused("A search needs `words`: give one or two.")
        if self.what == "manual":
            return look_up(self.words)
        with context.job.db.write_unlocked() as tx:
            goal = tx.get_one(Goal, context.run.goal_id)
            if self.what == "chat":
                return self._chat(tx, context.run)
            if self.what == "document":
                lines = _document(tx, context.handouts, self.words)
            elif self.what == "setup":
                lines = [setup_text(tx, context.job.settings, goal.id, self.words)]
            elif self.what == "costs":
                lines = [costs_in_brief(tx, goal.id)]
            elif self.what == "board":
                lines = overview_lines(tx, board_of(tx, goal), TITLE_CHARACTERS, CARDS)
            else:
                found = find_tasks(tx, goal.id, self.words, FOUND)
                lines = found_lines(tx, found, TITLE_CHARACTERS)
            lines = veiled_lines(tx, context.run, lines)
        return render("looked.md", what=self.what, seen="\n".join(lines))

    def _chat(self, tx: Tx, tact: Run) -> str:
        if not 0 <= self.skip <= CONVERSATION_PAGED:
            raise Refused(f"`skip` is from 0 to {CONVERSATION_PAGED:,}: go further with `words`.")
        in_hand = owners_items(tx, tact)
        page = conversation_page(tx, tact, in_hand, skip=self.skip, words=self.words)
        return page or "There is no such message."


def _document(tx: Tx, handouts: Handouts, name: str) -> list[str]:
    """A short text comes at once, which spares a request and a sandbox."""
    document = find_document(tx, name.strip().removeprefix("documents/"))
    content = load_blob(tx, document.blob)
    if document.suffix in (".md", ".txt") and len(content) <= SHOWN_BYTES:
        with suppress(UnicodeDecodeError):
            return [content.decode("utf-8-sig")]
    return [f"Read {hand_document(tx, handouts, document)}", document.about]
