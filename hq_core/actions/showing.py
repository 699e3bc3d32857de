"""What the owner reads before the tap."""

import json
from collections.abc import Sequence

from hq_core.actions.request import Request
from hq_core.actions.tables import Command
from hq_core.chat.language import phrase
from hq_core.delivery.tables import Operation, Surface
from hq_core.plain_text import printable
from hq_core.storage.database import Tx
from hq_core.tasks.tables import task_name


def offer_text(
    tx: Tx, operation: Operation, rivals: Sequence[Operation], earlier: Operation | None
) -> str:
    request, lines = Request.of(operation), []
    names = {"operation": operation.name, "action": request.action}
    if rivals:
        others = ", ".join(each.name for each in rivals)
        lines += [phrase(tx, "action-conflict", others=others, **names)]
    lines += [phrase(tx, "action-offer", task=task_name(operation.task_id), **names)]
    # Quoted and never shortened: what is shown is what runs.
    lines += [
        printable(f"{name} = {json.dumps(value, ensure_ascii=False)}")
        for name, value in request.arguments.items()
    ]
    if request.commit:
        surface = tx.get_one(Surface, tx.get_one(Command, request.command_id).surface_id)
        lines += [phrase(tx, "action-commit", surface=surface.name, commit=request.commit[:12])]
    if request.files:
        lines += [phrase(tx, "action-files", files=", ".join(request.files))]
    lines += [phrase(tx, "action-changes", text=request.changes)]
    lines += [phrase(tx, "action-way-back", text=request.way_back)]
    if request.finding:
        lines += [phrase(tx, "action-verified", who=str(operation.verifier), text=request.finding)]
    if earlier:
        lines += [phrase(tx, "action-earlier", operation=earlier.name, stage=earlier.stage.value)]
    return "\n".join(lines)
