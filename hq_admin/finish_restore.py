"""The second half of a restore: asking git what was merged since, then putting the rest right."""

import sys
import tempfile
from pathlib import Path

from sqlalchemy import delete, select

from hq_core.base.errors import HQError
from hq_core.base.plain_text import printable
from hq_core.base.settings import Settings
from hq_core.base.storage import preferences
from hq_core.base.storage.database import Database
from hq_core.base.storage.named_secrets import locked_names
from hq_core.base.storage.tables import Preference
from hq_core.exchange.after_restore import Restore, reconcile_after_restore
from hq_core.model.delivery import Submission, Surface
from hq_core.model.tasks import State, Task
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say
from hq_core.records.delivery.base_branches import on_branch
from hq_core.records.delivery.snapshots import work_of
from hq_core.wiring.jobs import abandon
from workers.git.bench import Bench
from workers.workspace.mirrors import mirror_of


def finish_restore(settings: Settings, db: Database) -> None:
    landings, lines = _landings(settings, db)
    with db.write() as tx:
        if (note := preferences.RESTORE.get(tx)) is None:  # another process was quicker
            return
        lines += reconcile_after_restore(tx, Restore.model_validate(note), landings, abandon)
        if locked := ", ".join(locked_names(tx, settings)):
            say(tx, phrase(tx, "secrets-locked", names=locked))
            lines.append(
                f"This HQ_VAULT_KEY does not open these secrets: {locked}. "
                "Put the old key in hq.env, or set them again."
            )
        tx.execute(delete(Preference).filter_by(name=preferences.RESTORE.name))
    for line in lines:
        print(printable(line), file=sys.stderr)


def _landings(settings: Settings, db: Database) -> tuple[dict[int, tuple[str, str]], list[str]]:
    with db.read() as tx:
        accepted = select(Task, Surface).join(Surface).where(Task.state == State.ACCEPTED)
        tasks = tx.execute(accepted.order_by(Task.id)).all()
    landings, lines = {}, []
    bases: dict[tuple[int, str], str | None] = {}
    for task, surface in tasks:
        with db.read() as tx:
            work = work_of(tx, tx.get_one(Submission, task.submission_id).snapshot)
        try:
            mirror = mirror_of(settings, on_branch(surface, task.base_branch))
            if (place := (surface.id, mirror.branch)) not in bases:
                bases[place] = None  # one that cannot be reached is tried once
                bases[place] = mirror.fetch()
            if (base := bases[place]) in (None, work.base):
                continue
            assert base
            with (
                tempfile.TemporaryDirectory() as scratch,
                Bench.open(Path(scratch), mirror, work) as bench,
            ):
                if landing := bench.landing_in(base):
                    landings[task.id] = landing
        except HQError as failure:
            lines.append(f"Merges on {surface.name} will be read back at the tap. {failure}")
    return landings, lines
