"""A full disk fails every job, and is no job's fault."""

import shutil
from pathlib import Path

from hq_core.base.errors import Unavailable
from hq_core.base.limits import FULL_DISK_BYTES, KIB, MIB, SANDBOX_SPARE_DISK_BYTES
from hq_core.base.settings import Settings
from hq_core.records.delivery.recipe import Outcome
from workers.base.git_command import DISK_FULL
from workers.sandbox.guard import OUT_OF_DISK


def free_bytes(folder: Path) -> int:
    """The free space on a folder's disk. The folder need not exist yet."""
    return shutil.disk_usage(next(p for p in (folder, *folder.parents) if p.exists())).free


def is_disk_full(settings: Settings) -> bool:
    return free_bytes(settings.home) < FULL_DISK_BYTES


def is_for_lack_of_space(failure: Exception, settings: Settings) -> bool:
    """Not every failure names the disk, and one that does may have given the space back."""
    is_named = bool(DISK_FULL.search(str(failure))) or OUT_OF_DISK in str(failure)
    is_low = free_bytes(settings.home) < SANDBOX_SPARE_DISK_BYTES
    return isinstance(failure, Unavailable | OSError) and (is_named or is_low)


def rule_out_low_disk(outcome: Outcome, clone: Path) -> None:
    """A command that failed on a low disk says nothing about the work, so this is an outage.

    The guard's note counts too, as the end of a command can give the space back.
    """
    if outcome.passed:
        return
    if OUT_OF_DISK in outcome.output[-KIB:] or free_bytes(clone) < SANDBOX_SPARE_DISK_BYTES:
        raise Unavailable(
            f"The disk fell under {SANDBOX_SPARE_DISK_BYTES // MIB} MiB free while a command ran: "
            "free some space."
        )
