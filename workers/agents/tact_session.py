"""A tact's session: it is over once every item that it was started for is decided."""

import asyncio

from hq_core.base.limits import TACT_PICTURES
from hq_core.base.texts import render
from hq_core.rules.team.tacts import undecided_items
from workers.agents.session import Results, Session
from workers.sandbox_tools.tools import Read

# A tact may end after one of these tools, which spares a request in which it would only stop.
CONCLUDING = ("specify", "accept", "answer")


class TactSession(Session):
    async def begin(self) -> None:
        """Pictures come from agents, so they are opened in the sandbox."""
        for path in self.tool_context.handouts.pictures[:TACT_PICTURES]:
            self.show(await Read.parse({"file_path": path}).run(self.shell))

    async def is_done(self, results: Results) -> bool:
        concludes = not results or any(call.tool in CONCLUDING for call, _ in results)
        # After a refusal the model gets a turn, so that it can correct the call.
        if not concludes or any(reply.failed for _, reply in results):
            return False
        return not await self._undecided()

    async def reminder(self) -> str:
        return render("reminder_for_tact.md", items=await self._undecided())

    async def _undecided(self) -> list[str]:
        def names() -> list[str]:
            with self.context.db.read() as tx:
                return [task.name for task in undecided_items(tx, self.tool_context.run.id)]

        return await asyncio.to_thread(names)
