"""One run of the producer."""

from hq_core.base.limits import TACT_TIME
from hq_core.model.team import PRODUCER, RunState
from hq_core.records.team.roles import find_role
from hq_core.records.team.runs import live_run
from hq_core.rules.team.tacts import assign_batch, end_tact
from workers.agents import prompts
from workers.agents.handouts import Handouts
from workers.agents.offered_tools import tools_for
from workers.agents.skills import lay_out_skills
from workers.agents.tact_session import TactSession
from workers.agents.toolbox import ProducerContext, ProducerTool
from workers.base.job_context import JobContext
from workers.sandbox.box import Box


def run(context: JobContext) -> None:
    handouts, ending = Handouts(context.scratch / "files"), None
    with context.write(wake=False) as tx:
        tact = live_run(tx, context.job.id)
        tact.state = RunState.RUNNING
        batch = [task.id for task in assign_batch(tx, tact)]
    # What it was started for may have been cancelled since, and then no model is called.
    if batch:
        with context.db.write_unlocked() as tx:
            role = find_role(tx, tact.goal_id, PRODUCER)
            lay_out_skills(tx, role, None, handouts.folder)
            tools = tools_for(tx, ProducerTool, tact, role)
            opening = prompts.tact_opening(tx, tact, batch, handouts)
        session = TactSession(ProducerContext(context, tact, role, handouts), role.body, tools)
        ending = session.run(Box(plain=True), opening, TACT_TIME)
    with context.finish() as tx:
        end_tact(tx, tact.id, ending)
