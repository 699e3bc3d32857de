"""The backups that HQ makes by itself, in `backups/` in its home."""

import os
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from hq_core.base.errors import Unavailable
from hq_core.base.limits import BACKUP_COMMAND_TIME
from hq_core.base.plain_text import ending, one_line
from hq_core.base.settings import Settings
from workers.backups.dumps import UNFINISHED, dump

DAY_SECONDS = 86_400


def make_backup(settings: Settings, occasion: str, spare: Path | None = None) -> Path:
    """Older backups of the same occasion are pruned only once the new one is whole."""
    folder = settings.home / "backups"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    file = folder / f"{occasion}-{datetime.now(UTC):%Y-%m-%dT%H%M%S.%f}Z.dump"
    dump(settings.database_url.get_secret_value(), file)
    others = sorted(set(folder.glob(f"{occasion}-????-??-??T*Z.dump")) - {file}, reverse=True)
    for old in others[max(settings.backups_kept - 1, 0) :]:
        if not (spare and old == spare.resolve()):
            old.unlink(missing_ok=True)
    for left in folder.glob(f"{UNFINISHED}*"):  # by a process that was killed
        with suppress(OSError):
            if left.stat().st_mtime < time.time() - DAY_SECONDS:
                shutil.rmtree(left)
    return file


def copy_off_host(settings: Settings, file: Path) -> None:
    """Runs the owner's command, if they have one, with the file as `$1` and none of HQ's keys."""
    if not (command := settings.backup_command.get_secret_value()):
        return
    # Unlike Python's own time-out, this program also ends what the shell has started.
    limit = ["timeout", "--signal=KILL", str(BACKUP_COMMAND_TIME.total_seconds())]
    with tempfile.TemporaryFile() as errors:
        code = subprocess.call(
            [*limit, "/bin/sh", "-c", command, "hq-backup", str(file)],
            env={name: value for name, value in os.environ.items() if not name.startswith("HQ_")},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=errors,
        )
        if not code:
            return
        errors.seek(0)
        said = ending(errors.read().decode(errors="replace").strip(), 150)
    cause = one_line(f"exit code {code}: {said}".rstrip(": "))
    if code == -signal.SIGKILL:
        cause = "it ran out of time, or was killed"
    raise Unavailable(f"HQ_BACKUP_COMMAND failed ({cause}), so {file.name} is only on this host.")
