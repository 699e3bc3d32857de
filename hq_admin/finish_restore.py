"""The second half of a restore: asking git what has landed since, then putting the rest right."""

import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import gettempdir

from sqlalchemy import Select, delete, select, union

from hq_core.base.errors import HQError
from hq_core.base.plain_text import printable
from hq_core.base.settings import Settings
from hq_core.base.storage import preferences
from hq_core.base.storage.database import Database
from hq_core.base.storage.named_secrets import locked_names
from hq_core.base.storage.tables import Preference
from hq_core.exchange.after_restore import InGit, Restore, reconcile_after_restore
from hq_core.model.delivery import Operation, Stage, Submission, Surface
from hq_core.model.jobs import JobKind
from hq_core.model.tasks import State, Task
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say
from hq_core.records.delivery.base_branches import on_branch
from hq_core.records.delivery.merge_records import standing_merges
from hq_core.records.delivery.snapshots import work_of
from hq_core.records.delivery.work import Work
from hq_core.rules.delivery.undos import Landing
from hq_core.wiring.jobs import abandon
from workers.git.bench import Bench
from workers.git.errors import BranchGone
from workers.git.mirror import Mirror
from workers.git.reverts import undo_of, undos_on
from workers.workspace.mirrors import mirror_of

ACCEPTED = Task.state == State.ACCEPTED
MERGED = (Operation.kind == JobKind.MERGE) & (Operation.stage == Stage.DONE)


def finish_restore(settings: Settings, db: Database) -> None:
    found, lines = _ask_git(settings, db)
    with db.write() as tx:
        if (note := preferences.RESTORE.get(tx)) is None:  # another process was quicker
            return
        lines += reconcile_after_restore(tx, Restore.model_validate(note), found, abandon)
        if locked := ", ".join(locked_names(tx, settings)):
            say(tx, phrase(tx, "secrets-locked", names=locked))
            lines.append(
                f"This HQ_VAULT_KEY does not open these secrets: {locked}. "
                "Put the old key in hq.env, or set them again."
            )
        tx.execute(delete(Preference).filter_by(name=preferences.RESTORE.name))
    for line in lines:
        print(printable(line), file=sys.stderr)


def _ask_git(settings: Settings, db: Database) -> tuple[InGit, list[str]]:
    """Reads each branch that has merged or accepted work, and names those that it cannot."""
    branches = union(
        select(Task.surface_id, Task.base_branch).where(ACCEPTED, Task.surface_id.is_not(None)),
        select(Operation.surface_id, Operation.base_branch).where(MERGED),
    )
    with db.read() as tx:
        places = [(tx.get_one(Surface, id_), branch) for id_, branch in tx.execute(branches).all()]
    found, lines = InGit(), []
    for surface, branch in places:
        accepted = select(Task).where(ACCEPTED).filter_by(surface_id=surface.id, base_branch=branch)
        try:
            mirror = mirror_of(settings, on_branch(surface, branch))
            base = mirror.fetch()
            found.merges |= _merges(db, mirror, base, accepted)
            found.undos |= _undos(db, mirror, base, found.merges)
        except HQError as failure:
            if not (branch and isinstance(failure, BranchGone)):  # owners delete their branches
                lines.append(
                    f"HQ cannot see what has landed on {surface.name} since the backup. A merge is "
                    f"read back at its tap, but undone work shows as done. {failure}"
                )
    return found, lines


def _merges(db: Database, mirror: Mirror, base: str, accepted: Select[Task]) -> dict[int, Landing]:
    merges = {}
    with db.read() as tx:
        tasks = tx.scalars(accepted.order_by(Task.id)).all()
    for task in tasks:
        with db.read() as tx:
            work = work_of(tx, tx.get_one(Submission, task.submission_id).snapshot)
        if work.base != base:
            with Bench.open(Path(gettempdir()), mirror, work) as bench:
                if landing := bench.landing_in(base):
                    merges[task.id] = landing
    return merges


def _undos(
    db: Database, mirror: Mirror, base: str, later_merges: dict[int, Landing]
) -> Iterator[tuple[tuple[int, str], Landing]]:
    with Bench.open(Path(gettempdir()), mirror, Work.none_on(base)) as bench:
        for task_id, undos in undos_on(bench.git, base).items():
            with db.read() as tx:
                task = tx.get(Task, task_id)
                standing = standing_merges(tx, task) if task else []
            merges = [(each.result["before"], each.result["after"]) for each in standing]
            for merge in filter(None, [*merges, later_merges.get(task_id)]):
                if mirror.has(merge[1]) and (undo := undo_of(bench.git, merge, undos)):
                    yield (task_id, merge[1]), undo
