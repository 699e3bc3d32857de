"""What agents are told of actions and lookups. With none defined, nothing."""

from hq_core.base.storage.database import Tx
from hq_core.base.texts import render
from hq_core.model.actions import Kind
from hq_core.model.tasks import Origin, State, Task
from hq_core.model.team import Run
from hq_core.records.actions.catalogue import commands, described, signature
from hq_core.records.actions.lookups import lookups_of
from hq_core.records.team.roles import find_role, working_roles
from hq_core.rules.actions.drafts import withdrawn_draft
from hq_core.rules.actions.request import Request
from hq_core.rules.actions.verification import pending_requests

TACT_BYTES = 340


def producers_lookups(tx: Tx, tact: Run) -> str:
    lookups = lookups_of(tx, find_role(tx, tact.goal_id, tact.role))
    return (
        render("actions_for_role.md", lookups=list(map(described, lookups)), actions=[])
        if lookups
        else ""
    )


def for_tact(tx: Tx, tact: Run) -> str:
    """Lists as many actions as fit.

    A call that names a wrong action is answered with the whole list.
    """
    actions = commands(tx, Kind.ACTION)
    roles = working_roles(tx, tact.goal_id) if commands(tx, Kind.LOOKUP) else []
    lookups = {role.name: names for role in roles if (names := lookups_of(tx, role))}
    if not (actions or lookups):
        return ""
    for wording in (described, signature):
        text = render("actions_for_tact.md", actions=map(wording, actions), lookups=lookups)
        if len(text.encode()) <= TACT_BYTES:
            return text
    return text.encode()[: TACT_BYTES - 3].decode(errors="ignore") + "…"


def for_item(tx: Tx, task: Task) -> str:
    drafts = pending_requests(tx, task) if task.state is not State.INBOX else []
    waiting = [each.request for each in drafts if each.waits_for_work]
    return render("actions_for_item.md", requests=waiting) if waiting else ""


def unsent_draft(tx: Tx, task: Task) -> str:
    """What the owner means by "warmer"."""
    is_reply = task.state is State.INBOX and task.origin is Origin.OWNER and task.about_id
    draft = withdrawn_draft(tx, task) if is_reply else None
    return render("unsent_draft.md", task=task, request=Request.of(draft)) if draft else ""


def for_role(tx: Tx, task: Task) -> str:
    role = find_role(tx, task.goal_id, str(task.role))
    lookups = [described(each) for each in lookups_of(tx, role)]
    actions = [] if role.read_only else [described(each) for each in commands(tx, Kind.ACTION)]
    if not (actions or lookups):
        return ""
    return render("actions_for_role.md", lookups=lookups, actions=actions)
