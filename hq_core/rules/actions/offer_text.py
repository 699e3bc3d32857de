"""What the owner reads before the tap."""

from collections.abc import Mapping, Sequence

from sqlalchemy import func, select

from hq_core.base.storage.database import Tx
from hq_core.model.actions import Command
from hq_core.model.delivery import Operation, Stage, Surface
from hq_core.model.tasks import task_name
from hq_core.records.actions.catalogue import definition_of
from hq_core.records.actions.outlets import ChannelOutlet, HookOutlet, MailOutlet, Outlet
from hq_core.records.chat.language import phrase, who
from hq_core.rules.actions.argument_lines import argument_lines
from hq_core.rules.actions.request import Request


def offer_text(
    tx: Tx, operation: Operation, rivals: Sequence[Operation], earlier: Operation | None
) -> str:
    request, lines = Request.of(operation), []
    names = {"operation": operation.name, "action": request.action}
    if rivals:
        others = ", ".join(each.name for each in rivals)
        lines += [phrase(tx, "action-conflict", others=others, **names)]
    outlet = definition_of(tx.get_one(Command, request.command_id)).outlet
    if request.is_message:
        lines += _envelope_lines(tx, operation, outlet, request.arguments)
        lines += _verification_lines(tx, operation, earlier)
        # The text comes last, so no line of it can pass for one of HQ's above.
        return "\n".join([*lines, phrase(tx, "send-how-to-change"), "", request.arguments["text"]])
    lines += [phrase(tx, "action-offer", task=task_name(operation.task_id), **names)]
    if isinstance(outlet, HookOutlet):
        key = "send-hidden-hook" if outlet.is_hidden else "send-hook"
        lines += [phrase(tx, key, address=outlet.address)]
    lines += argument_lines(tx, request.arguments)
    if request.commit:
        surface = tx.get_one(Surface, tx.get_one(Command, request.command_id).surface_id)
        lines += [phrase(tx, "action-commit", surface=surface.name, commit=request.commit[:12])]
        if later := _landed_after(tx, surface, request.commit):
            lines += [phrase(tx, "action-behind", tasks=", ".join(later))]
    if request.files:
        lines += [phrase(tx, "action-files", files=", ".join(request.files))]
    lines += [phrase(tx, "action-changes", text=request.changes)]
    lines += [phrase(tx, "action-way-back", text=request.way_back)]
    return "\n".join(lines + _verification_lines(tx, operation, earlier))


def _envelope_lines(
    tx: Tx, operation: Operation, outlet: Outlet | None, values: Mapping[str, str]
) -> list[str]:
    names = {"operation": operation.name, "task": task_name(operation.task_id)}
    if isinstance(outlet, MailOutlet):
        return [
            phrase(tx, "send-reply" if "thread" in values else "send-mail", **names),
            phrase(tx, "send-from", sender=outlet.sender),
            phrase(tx, "send-to", to=values["to"]),
            phrase(tx, "send-subject", subject=values["subject"]),
        ]
    if isinstance(outlet, ChannelOutlet):
        return [phrase(tx, "send-post", chat=outlet.chat, **names)]
    return [phrase(tx, "send-comment", url=values["url"], **names)]


def _verification_lines(tx: Tx, operation: Operation, earlier: Operation | None) -> list[str]:
    request, lines = Request.of(operation), []
    if request.finding:
        verifier = who(tx, str(operation.verifier))
        lines += [phrase(tx, "action-verified", who=verifier, text=request.finding)]
    if earlier:
        lines += [phrase(tx, "action-earlier", operation=earlier.name, stage=earlier.stage.value)]
    return lines


def _landed_after(tx: Tx, surface: Surface, commit: str) -> list[str]:
    """The merges that landed after a commit.

    Deploying that commit would take them back, which its id alone does not show.
    """
    after = Operation.result["after"].as_string()
    landed = (Operation.surface_id == surface.id) & (Operation.stage == Stage.DONE)
    since = tx.scalar(select(func.max(Operation.id)).where(landed, after == commit))
    if since is None:
        return []
    later = select(Operation.task_id).where(landed, after.is_not(None), Operation.id > since)
    return [task_name(each) for each in tx.scalars(later.order_by(Operation.id))]
