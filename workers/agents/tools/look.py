"""The producer reads the same board and costs as the owner."""

from typing import Literal

from hq_core.base.errors import Refused
from hq_core.base.texts import render
from hq_core.model.goals import Goal
from hq_core.views.board.report import board_lines, found_lines
from hq_core.views.board.search import find_tasks
from hq_core.views.board.view import board_of
from hq_core.views.budgets.report import costs_in_brief
from workers.agents.toolbox import ProducerContext, ProducerTool

FOUND = 15
TITLE_CHARACTERS = 100


class Look(ProducerTool):
    """See the board or the costs as they are now: do so before you say how things stand. Or
    search all tasks, closed ones too, for those that hold every word of `words`."""

    only_reads = True
    what: Literal["board", "costs", "search"]
    words: str = ""

    def run(self, context: ProducerContext) -> str:
        if self.what == "search" and not self.words.strip():
            raise Refused("A search needs `words`: give one or two.")
        with context.job.db.write_unlocked() as tx:
            goal = tx.get_one(Goal, context.run.goal_id)
            if self.what == "costs":
                lines = [costs_in_brief(tx, goal.id)]
            elif self.what == "board":
                lines = board_lines(tx, board_of(tx, goal), TITLE_CHARACTERS)
            else:
                found = find_tasks(tx, goal.id, self.words, FOUND)
                lines = found_lines(tx, found, TITLE_CHARACTERS)
        return render("looked.md", what=self.what, seen="\n".join(lines))
