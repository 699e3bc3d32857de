"""A role asks for an action, and the producer verifies it. Neither can run one."""

from collections.abc import Sequence

from sqlalchemy import select

from hq_core.base.errors import Refused
from hq_core.base.storage.database import Tx
from hq_core.model.actions import Command, KeptRequest
from hq_core.model.actors import HQ, Actor, Who
from hq_core.model.delivery import Operation, Stage
from hq_core.model.jobs import JobKind
from hq_core.model.tasks import Origin, State, Task
from hq_core.records.chat.language import phrase
from hq_core.records.delivery.operations import operations_of
from hq_core.records.inbox.notices import file_notice
from hq_core.records.tasks.records import record
from hq_core.records.tasks.transitions import Move
from hq_core.rules.actions.drafts import withdrawn_draft
from hq_core.rules.actions.offers import last_with_same_effect, offer, withdraw
from hq_core.rules.actions.request import Request, require_suitable, with_evidence
from hq_core.rules.tasks.close import close


def ask_when_done(tx: Tx, work: Task, actor: Actor, request: Request) -> None:
    """Keeps a role's request until its work is done.

    Until then, a later request for the same target replaces it.
    """
    require_suitable(tx.get_one(Command, request.command_id), work)
    _drop_drafts(tx, work, request.target)
    tx.add(KeptRequest(task_id=work.id, waits_for_work=True, request=request.model_dump()))
    record(tx, work, actor, "proposed an action", request.action)


def pending_requests(tx: Tx, task: Task) -> Sequence[KeptRequest]:
    found = select(KeptRequest).filter_by(task_id=task.id)
    return tx.scalars(found.order_by(KeptRequest.id)).all()


def request_on(tx: Tx, task: Task) -> Request:
    """What the producer means by naming a task and no action."""
    if kept := pending_requests(tx, task):
        return Request.model_validate(kept[0].request)
    if earlier := [each for each in operations_of(tx, task) if each.kind == JobKind.ACTION]:
        return Request.of(earlier[-1])
    raise Refused(f"Nobody has asked for an action on {task.name}: give `action` and the rest.")


def bring_to_producer(tx: Tx, kept: KeptRequest) -> None:
    """Puts a request before the producer, once the work that it waited for has closed."""
    work, request = tx.get_one(Task, kept.task_id), Request.model_validate(kept.request)
    if work.state is State.CANCELLED:
        tx.delete(kept)
        return
    fault = ""
    try:
        request = with_evidence(tx, request, work)
    except Refused as refusal:
        fault = str(refusal)
    item = file_notice(tx, work, "action_asked", request=request, fault=fault)
    kept.task_id, kept.waits_for_work, kept.request = item.id, False, request.model_dump()


def verify(
    tx: Tx, task: Task, producer: Actor, request: Request, finding: str, *, again: bool = False
) -> tuple[Operation, bool]:
    """The operation, and whether it is new. `task` is an inbox item, or the finished work."""
    if producer.who is not Who.PRODUCER:
        raise Refused("Only the producer verifies an action.")
    if task.state not in (State.INBOX, State.DONE):
        raise Refused(f"{task.name} is in {task.state}: name an inbox item, or work that is done.")
    if request.work_id:
        request = with_evidence(tx, request, tx.get_one(Task, request.work_id))
    request = request.model_copy(update={"finding": finding})
    _drop_drafts(tx, task, request.target)
    key, earlier = request.key, last_with_same_effect(tx, request)
    if earlier and not (again and earlier.settled_at):
        record(tx, task, producer, "repeated", f"{earlier.name}, which is {earlier.stage}")
        return earlier, False
    if earlier:
        _require_new_order(task, earlier)
        key = f"{key} after {earlier.name}"
    if task.state is State.DONE:
        task = file_notice(tx, task, "action_asked", request=request, fault="")
    elif busy := [each for each in operations_of(tx, task) if not each.settled_at]:
        raise Refused(f"{task.name} already waits for {busy[0].name}: an item has one at a time.")
    if request.is_message and task.origin is Origin.OWNER:
        _replace_draft(tx, task, request)
    return offer(tx, task, request, producer.name, key), True


def _replace_draft(tx: Tx, reply: Task, request: Request) -> None:
    """Closes the item whose draft the owner replied to, or it would be answered a second time."""
    draft = withdrawn_draft(tx, reply)
    if not draft or draft.task_id != reply.about_id:
        return
    if _addressee(Request.of(draft)) != _addressee(request):
        return
    if draft.stage is Stage.ASKED:  # The reply made it void, and no sweep has seen that yet.
        withdraw(tx, draft, HQ, phrase(tx, "action-outdated"))
    if (item := tx.get_one(Task, draft.task_id)).state is State.INBOX:
        close(tx, item, Move.CARRY_OUT, HQ, phrase(tx, "send-replaced", task=reply.name))


def _addressee(request: Request) -> tuple[str | None, ...]:
    return request.action, request.arguments.get("to"), request.arguments.get("url")


def _require_new_order(task: Task, earlier: Operation) -> None:
    is_order = task.origin in (Origin.OWNER, Origin.ROUTINE) and task.state is State.INBOX
    if not is_order or task.id <= earlier.task_id:
        raise Refused(
            f"That is {earlier.name}, which is {earlier.stage}. "
            "Only new words of the owner, or a routine, can ask for it again."
        )


def _drop_drafts(tx: Tx, work: Task, target: str) -> None:
    for kept in pending_requests(tx, work):
        if kept.request["target"] == target:
            tx.delete(kept)
