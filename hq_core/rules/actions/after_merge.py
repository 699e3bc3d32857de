"""A surface's action, such as a deploy, is offered after each merge or undo."""

from sqlalchemy import select

from hq_core.base.storage.database import Tx
from hq_core.model.actions import Command
from hq_core.model.actors import HQ
from hq_core.model.delivery import Operation, Stage
from hq_core.model.tasks import CommentKind, Origin, Task
from hq_core.records.actions.catalogue import IN_USE, definition_of
from hq_core.records.chat.language import phrase
from hq_core.records.delivery.base_branches import surface_for
from hq_core.records.tasks.records import comments_of, file_task
from hq_core.rules.actions.offers import last_with_same_effect, offer, unsettled_at, withdraw
from hq_core.rules.actions.request import Request, new_request


def offer_after_landing(tx: Tx, task: Task, merge: Operation, commit: str) -> None:
    """`commit` is the base just after the merge or the undo. No model is called."""
    if surface_for(tx, merge).trunk:  # another branch is not what goes to production
        return
    named = select(Command).where(IN_USE, Command.after_landing)
    for command in tx.scalars(named.filter_by(surface_id=merge.surface_id)).all():
        changes = phrase(tx, "action-after-landing", task=task.name, title=task.title)
        way_back = definition_of(command).way_back or phrase(tx, "action-no-way-back")
        request = new_request(command, {}, changes, way_back, HQ.name).model_copy(
            update={"commit": commit, "after_landing": True}
        )
        if last_with_same_effect(tx, request):
            continue
        # An untapped offer is nobody's command, and its commit is no longer the base.
        for older in unsettled_at(tx, request.target):
            if older.stage is Stage.ASKED and Request.of(older).after_landing:
                withdraw(tx, older, HQ, phrase(tx, "action-base-moved"))
        # The item is not `about` the task, as cancelling undone work must leave this offer.
        title = f"{command.name} {commit[:12]} ({task.name})"
        item = file_task(tx, task.goal_id, Origin.HQ, HQ, title)
        accepted_by = [
            each.author for each in comments_of(tx, task) if each.kind is CommentKind.ACCEPTANCE
        ]
        offer(tx, item, request, (accepted_by or [HQ.name])[-1], request.key)
