"""What finished work amounts to."""

from collections.abc import Callable, Mapping
from pathlib import Path

from hq_core.base.errors import Refused
from hq_core.base.storage.blobs import store_blob
from hq_core.base.storage.database import Database
from hq_core.records.delivery.recipe import Recipe
from hq_core.records.delivery.work import Change, Work
from workers.git.bench import Bench
from workers.git.filters import refuse_unfiltered
from workers.git.mirror import Mirror


def measure_work(
    scratch: Path,
    mirror: Mirror | None,
    work: Work,
    judged: Callable[[], str] = str,
    recipe: Recipe | None = None,
) -> tuple[Change, dict[str, bytes]]:
    """The change, and the files to deliver if there is no surface. Refuses what cannot go on.

    `judged` gives the last commit whose filters are not in doubt, such as a person's.
    """
    with Bench.open(scratch, mirror, work) as bench:
        change = bench.change(recipe)
        if "<<<<<<<" in change.diff and (marked := bench.leftover_markers()):
            raise Refused(f"Conflict markers remain in {', '.join(marked)}: resolve them.")
        if mirror and work.tip != work.base:
            refuse_unfiltered(bench, mirror, judged)
        return change, {} if mirror else bench.deliverables()


def store_files(db: Database, files: Mapping[str, bytes]) -> dict[str, str]:
    """Stores the files, and maps each name to its blob.

    Large files must not hold the write lock.
    """
    if not files:
        return {}
    with db.write_unlocked() as tx:
        return {name: store_blob(tx, content) for name, content in files.items()}
