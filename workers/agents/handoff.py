"""The one notice that an incarnation's budget is ending, in time for it to write a handoff."""

from hq_core.base.texts import render
from hq_core.records.jobs.endings import Ending
from hq_core.rules.budgets.rebirth import CONTEXT_FULL, HANDOFF_TOKENS, context_nearly_full
from workers.agents.session import Results
from workers.base.tool import Reply
from workers.models.conversation import Conversation
from workers.models.metered_model import MeteredModel
from workers.models.size import Size, size_of_reply


class Handoff:
    def __init__(self, model: MeteredModel, conversation: Conversation) -> None:
        self._model, self._conversation = model, conversation
        self._largest_step = Size()
        self.nearing: Ending | None = None  # the end that is near
        self.is_told = False

    def fit(self, results: Results) -> Results:
        """Leaves out the results that would fill the context before the notice could be read."""
        room = self._model.context_budget - HANDOFF_TOKENS - self._conversation.size.likely
        kept, step = [], Size()
        for call, reply in results:
            size, left_out = size_of_reply(reply), Reply(render("left_out.md"), reply.failed)
            if (step + size).likely > room and size.likely > size_of_reply(left_out).likely:
                self.nearing, reply = self.nearing or CONTEXT_FULL, left_out
            kept.append((call, reply))
            step += size_of_reply(reply)
        self._largest_step = max(self._largest_step, step, key=lambda size: size.most)
        return kept

    def check_budget(self) -> None:
        size, step = self._conversation.size, self._largest_step
        if context_nearly_full(size.likely, self._model.context_budget):
            self.nearing = self.nearing or CONTEXT_FULL
        self.nearing = self.nearing or self._model.money_nearly_spent(size.most, step.most)

    def take_notice(self) -> str | None:
        if self.nearing is None or self.is_told:
            return None
        self.is_told, self._model.handoff_to_come = True, False
        return render("budget_notice.md")
