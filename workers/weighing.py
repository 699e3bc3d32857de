"""What finished work amounts to."""

from pathlib import Path

from hq_core.delivery.work import Change, Work
from hq_core.errors import Refused
from workers.git.bench import Bench
from workers.git.mirror import Mirror


def weigh_work(scratch: Path, mirror: Mirror | None, work: Work) -> tuple[Change, dict[str, bytes]]:
    """The change, and the files to deliver if there is no surface. Refuses what cannot go on."""
    with Bench.open(scratch, mirror, work) as bench:
        change = bench.change()
        if "<<<<<<<" in change.diff and (marked := bench.leftover_markers()):
            raise Refused(f"Conflict markers remain in {', '.join(marked)}: resolve them.")
        return change, {} if mirror else bench.deliverables()
