"""A command waits for its operation, and does the job itself if no worker takes it."""

import time
from contextlib import suppress

from hq_core.base.errors import Refused
from hq_core.base.logs import start_logging
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Database
from hq_core.model.delivery import Operation, Stage
from hq_core.model.tasks import task_name
from hq_core.records.delivery.operations import jobs_at, start_operations
from hq_core.rules.delivery.merge_in_order import advance_merges_in_order
from hq_core.wiring.dispatch import reconcile
from workers.jobs.operation_runners import OPERATION_RUNNERS
from workers.processes.job_runner import JobRunner

POLL_SECONDS = 0.05
PAUSE_SECONDS = 0.5  # while it waits for a forge, or for its next try


def run_until_settled(db: Database, settings: Settings, operation_id: int) -> None:
    start_logging("command", quiet=True)
    performer = JobRunner(db, settings, dict(OPERATION_RUNNERS))
    while True:
        with db.write(wake=False) as tx:
            reconcile(tx, settings)
            advance_merges_in_order(tx, settings)
            start_operations(tx, settings)
            operation = tx.get_one(Operation, operation_id)
            jobs = jobs_at(tx, operation.target)
        if operation.stage is Stage.DONE:
            return
        if operation.settled_at:
            reason = operation.result.get("reason", f"it is {operation.stage}")
            name = task_name(operation.task_id)
            raise Refused(f"The {operation.kind} of {name} did not happen: {reason}")
        for earlier in (
            operation.arguments.get("after", ()) if operation.stage is Stage.ASKED else ()
        ):
            with suppress(Refused):  # this one is then withdrawn, and says why
                run_until_settled(db, settings, earlier)
        for job_id in jobs:
            performer.perform(job_id)
        time.sleep(PAUSE_SECONDS if operation.not_before and not jobs else POLL_SECONDS)
