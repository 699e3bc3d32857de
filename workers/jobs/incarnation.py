"""One incarnation, from a fresh clone to the freeze point."""

from collections.abc import Container, Sequence
from contextlib import nullcontext

from hq_core.base.errors import Refused, Superseded
from hq_core.base.limits import INCARNATION_TIME
from hq_core.base.plain_text import one_line
from hq_core.model.tasks import Task
from hq_core.model.team import Run, RunState
from hq_core.records.delivery.recipe import Outcome
from hq_core.records.delivery.snapshots import starting_point, surface_of
from hq_core.records.delivery.work import Work
from hq_core.records.jobs.endings import Cause, Ending
from hq_core.records.team.roles import Role
from hq_core.records.team.runs import live_run
from hq_core.rules.steering.phases import begin_work
from hq_core.rules.surfaces.drafts import is_repair
from hq_core.rules.surfaces.versions import has_unread_versions, request_versions
from hq_core.rules.team import incarnations
from hq_core.rules.team.hires import assign_next_task
from hq_core.rules.team.sites import has_open_web
from workers.agents import prompts, save_work
from workers.agents.guidance import guidance_for
from workers.agents.handouts import Handouts
from workers.agents.offered_tools import tools_for
from workers.agents.repository_skills import room_for_skills
from workers.agents.steered_session import SteeredSession
from workers.agents.toolbox import RoleContext, RoleTool
from workers.base.job_context import JobContext
from workers.network.reach import Reach
from workers.sandbox.scratch import remove
from workers.sandbox_tools.documents import with_documents
from workers.workspace.mirrors import fetch_base
from workers.workspace.workshop import Workshop

GAVE_UP = Ending(Cause.FAILED, "it ended its turn without submitting")


def run(context: JobContext) -> None:
    with context.write(wake=False) as tx:
        hired = live_run(tx, context.job.id)
        if hired.stop:
            incarnations.end_incarnation(tx, hired.id, Ending(Cause.INTERRUPTED, hired.reason))
            return
        hired.state = RunState.RUNNING
        role = incarnations.role_of_run(tx, hired)
        hired.role_version = role.version  # it may have changed since the hire
        tools = tools_for(tx, RoleTool, hired, role)
    reach = Reach(frozenset(role.hosts), public=has_open_web(role, hired))
    session = None
    for turn in range(role.batch):
        tool_context, opening = _prepare_workspace(context, hired, role, tools, continues=turn > 0)
        # One session serves a whole batch, as its context and its budget go on.
        session = session or SteeredSession(tool_context, prompts.role_system(role), tools)
        session.tool_context = tool_context
        workshop = tool_context.workshop
        with (
            workshop.site.box(reach, writable=not role.read_only) as bare,
            nullcontext(bare) if workshop.surface else with_documents(bare, context.scratch) as box,
        ):
            limit = INCARNATION_TIME / role.batch
            ending = session.run(box, opening, limit)
        has_room = turn + 1 < role.batch and not session.handoff.nearing
        going_on = _conclude(tool_context, ending or GAVE_UP, may_go_on=has_room)
        if going_on is None:
            return
        hired = going_on
        remove(tool_context.workshop.clone.path.parent)


def salvage(context: JobContext) -> None:
    """The job failed or its worker died, but its clone is still there."""
    save_work.salvage(context)


def _prepare_workspace(
    context: JobContext, hired: Run, role: Role, tools: Container[str], *, continues: bool
) -> tuple[RoleContext, str]:
    with context.db.read() as tx:
        task = tx.get_one(Task, hired.task_id)
        surface = surface_of(tx, task)
        mends_setup = is_repair(tx, task)
        work, takes_new_base = starting_point(tx, task)
        skill_tokens = room_for_skills(tx, context.settings, role)
    base = work.base if work else ""
    if surface and takes_new_base:
        _, base = fetch_base(context.db, context.settings, surface)
        if has_unread_versions(surface, base):
            with context.write() as tx:
                request_versions(tx, task.goal_id, surface.id, base)
    elif surface and surface.trunk:  # a new host has yet to fetch the surface's own base
        fetch_base(context.db, context.settings, surface)
    assert task.branch
    workshop = Workshop.open(
        context.db,
        context.settings,
        context.scratch,
        surface,
        work=work or Work.none_on(base),
        branch=task.branch,
        author=f"HQ {role.name}",
    )
    conflicts: Sequence[str] = workshop.clone.merge_in(base)
    failed_setup: Outcome | None = None
    if workshop.is_owners and not mends_setup:
        workshop.require_set_up()
    else:
        failed_setup = workshop.set_up()
    save_work.begin(context, workshop)
    tool_context = RoleContext(
        context, hired, role, Handouts(context.scratch / "files"), workshop, task.title
    )
    # Guidance is read as instructions, so it never comes from a branch that anyone could write.
    trusted = workshop.mirror.trunk_commit() if workshop.mirror else ""
    guidance = guidance_for(workshop.mirror, trusted or base, tool_context.handouts, skill_tokens)
    with tool_context.write(wake=False) as (tx, live):
        packet = begin_work(tx, live, tx.get_one(Task, task.id))
    with context.db.read() as tx:
        opening = prompts.role_opening(
            tx,
            tx.get_one(Task, task.id),
            role,
            tool_context.handouts,
            tools=tools,
            continues=continues,
            packet=packet,
            guidance=guidance,
            conflicts=conflicts,
            failed_setup=failed_setup,
        )

    return tool_context, opening


def _conclude(tool_context: RoleContext, ending: Ending, *, may_go_on: bool) -> Run | None:
    """Acts on how the run ended, once its processes are gone.

    Returns the run if it has a next task.
    """
    context, action = tool_context.job, tool_context.final_action
    if action is None:  # a submission or a question has stored the work already
        try:
            save_work.save(tool_context)
        except Superseded:
            raise
        except Refused as refusal:
            ending = Ending(Cause.FAILED, one_line(str(refusal), 400))
    save_work.end(context)
    with context.write() as tx:
        ended = live_run(tx, context.job.id)
        if action is None or tx.get_one(Task, ended.task_id).controller != ended.name:
            stopped = Ending(Cause.INTERRUPTED, ended.reason)
            incarnations.end_incarnation(tx, ended.id, stopped if action else ending)
        elif action.is_submission:
            change, files = tool_context.measured[action.work.tip]
            incarnations.submit(tx, ended, action.text, action.work, change, files, action.attached)
            if may_go_on and assign_next_task(tx, context.settings, ended, tool_context.role):
                return ended
            incarnations.close_incarnation(tx, ended, RunState.SUBMITTED)
        else:
            incarnations.ask_question(tx, ended, action.text)
            incarnations.close_incarnation(tx, ended, RunState.ASKED)
    return None
