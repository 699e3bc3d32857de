"""Runs a surface's `preview` in a clone, and finds the pictures that it made."""

import os
import stat
from dataclasses import dataclass
from pathlib import Path

from hq_core.base.limits import MIB, PREVIEW_TIME, REVIEW_FILE_BYTES
from hq_core.base.plain_text import one_line
from hq_core.base.storage.database import Tx
from hq_core.records.chat.language import phrase
from hq_core.records.delivery.recipe import Outcome
from hq_core.records.delivery.review_files import is_picture
from workers.network.reach import Reach
from workers.sandbox import clone_files
from workers.workspace.workshop import Workshop


@dataclass(frozen=True)
class PreviewRun:
    clone: Path
    outcome: Outcome
    digests: dict[str, str]  # of each picture, by its path
    too_large: list[str]
    is_set_up: bool = True

    def read(self, path: str) -> bytes:
        with clone_files.opened(self.clone, path) as file:
            return file.read()

    def failure(self, tx: Tx) -> str:
        """Empty if all went well. A browser can fail and still exit with 0."""
        if not self.outcome.passed:
            key = "preview-exit" if self.is_set_up else "preview-setup"
            command = one_line(self.outcome.command, 80)
            return phrase(tx, key, command=command, code=str(self.outcome.exit_code))
        if self.too_large:
            name, most = name_of(self.too_large[0]), REVIEW_FILE_BYTES // MIB
            return phrase(tx, "preview-too-large", name=name, most=most)
        return "" if self.digests else phrase(tx, "preview-empty")


def set_up_and_preview(workshop: Workshop, command: str) -> PreviewRun:
    clone = workshop.clone.path
    if failed := workshop.set_up():
        return PreviewRun(clone, failed, {}, [], is_set_up=False)
    before = {path: status.st_mtime_ns for path, status in _pictures_in(clone).items()}
    (outcome,) = workshop.site.run([command], Reach(workshop.named_hosts), PREVIEW_TIME)
    found = _pictures_in(clone)
    made = sorted(path for path in found if before.get(path) != found[path].st_mtime_ns)
    too_large = [path for path in made if found[path].st_size > REVIEW_FILE_BYTES]
    digests = {path: clone_files.digest(clone, path) for path in made if path not in too_large}
    return PreviewRun(clone, outcome, digests, too_large)


def name_of(path: str) -> str:
    return os.fsencode(path).decode(errors="replace").replace("/", "-")[-120:]


def _pictures_in(clone: Path) -> dict[str, os.stat_result]:
    """Links are skipped, as one could name a host's file."""
    return {
        path: status
        for path, status in clone_files.listing(clone).items()
        if is_picture(path) and stat.S_ISREG(status.st_mode) and status.st_size
    }
