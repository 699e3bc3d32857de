"""Runs an action once, on exactly the commit or the files that the owner was shown."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from hq_core.base.errors import Refused, Superseded
from hq_core.base.storage.blobs import load_blob
from hq_core.base.storage.database import Tx
from hq_core.model.actions import Command
from hq_core.model.actors import HQ
from hq_core.model.delivery import Operation, Surface
from hq_core.records.actions.catalogue import definition_of
from hq_core.records.actions.definition import COMMIT, FILES
from hq_core.records.delivery.operations import begin_effect, controlled_operation
from hq_core.rules.actions.offers import reason_not_to_run, withdraw
from hq_core.rules.actions.request import Request
from hq_core.rules.actions.results import record_interrupted, record_not_run, record_run
from workers.actions.runner import Runner
from workers.base.job_context import JobContext
from workers.sandbox import clone_files
from workers.workspace.mirrors import mirror_of

Result = Callable[[Tx, Operation], None]


class CalledOff(Exception):
    """The owner thought again, or the work changed, before the point of no return."""


def run(context: JobContext) -> None:
    try:
        result = _act(context)
    except Superseded:
        raise
    except CalledOff as reason:
        result = partial(withdraw, actor=HQ, reason=str(reason))
    except Refused as refusal:
        result = partial(record_not_run, reason=str(refusal))
    with context.finish() as tx:
        result(tx, controlled_operation(tx, context.job.id))


def _act(context: JobContext) -> Result:
    with context.db.read() as tx:
        operation = controlled_operation(tx, context.job.id)
        request = Request.of(operation)
        definition = definition_of(tx.get_one(Command, request.command_id))
    if definition.outlet:
        from workers.outlets.send import Sending

        return Sending(context, definition, request).run(partial(_begin, context))
    runner = Runner(context.settings, definition, context.scratch)
    values = request.arguments | {COMMIT: request.commit, FILES: str(_files(context, request))}
    folder = _checkout(context, operation, request.commit) if request.commit else None
    if definition.check:
        checked = runner.act(definition.check, values, folder)
        if checked.exit_code != 0:
            how = "timed out" if checked.exit_code is None else f"gave exit {checked.exit_code}"
            return partial(record_not_run, reason=f"its check {how}.", output=checked.text)
    _begin(context)
    done = runner.act(definition.words, values, folder)
    if done.exit_code is None:
        return partial(
            record_interrupted, reason=f"it ran past {definition.seconds} s", output=done.text
        )
    if done.exit_code < 0:
        return partial(
            record_interrupted, reason=f"signal {-done.exit_code} ended it", output=done.text
        )
    return partial(record_run, exit_code=done.exit_code, output=done.text)


def _begin(context: JobContext) -> None:
    with context.write(wake=False) as tx:
        if reason := reason_not_to_run(tx, controlled_operation(tx, context.job.id)):
            raise CalledOff(reason)
        begin_effect(tx, context.job.id, begun=True)


def _files(context: JobContext, request: Request) -> Path:
    """Lays the files out apart from the working folder, where they could pass for modules."""
    folder = context.scratch / "files"
    folder.mkdir()
    for name, blob in request.files.items():
        with context.db.read() as tx:
            clone_files.write(folder, name, load_blob(tx, blob))
    return folder


def _checkout(context: JobContext, operation: Operation, commit: str) -> Path:
    with context.db.read() as tx:
        mirror = mirror_of(context.settings, tx.get_one(Surface, operation.surface_id))
    folder = context.scratch / "commit"
    folder.mkdir()
    mirror.ensure(commit)
    mirror.check_out(commit, folder)
    return folder
