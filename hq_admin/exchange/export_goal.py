"""`hq export`: the folder appears whole or not at all, and overwrites nothing."""

import re
import tempfile
from pathlib import Path

from hq_core.base.errors import Refused
from hq_core.base.storage.database import Tx
from hq_core.exchange.goal_files import goal_files
from hq_core.model.goals import Goal

NAME_BYTES = 200


def export_goal(tx: Tx, goal: Goal, folder: Path) -> None:
    try:
        if folder.exists() and any(folder.iterdir()):
            raise Refused(f"{folder} is not empty: name a new folder.")
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=folder) as unfinished:
            for parts, pieces in goal_files(tx, goal):
                path = Path(unfinished, *map(_file_name, parts))
                path.parent.mkdir(parents=True, exist_ok=True)
                while path.exists():
                    path = path.with_name(f"_{path.name}")
                path.touch(0o600)
                with path.open("wb") as file:
                    file.writelines(pieces)
            for written in Path(unfinished).iterdir():
                written.rename(folder / written.name)
    except OSError as failure:
        raise Refused(f"Cannot write in {folder} ({failure.strerror}): name another.") from None


def _file_name(name: str) -> str:
    """Agents and senders chose these names, and none may lead out of the folder or be `.git`."""
    tame = re.sub(r"(?i)[/\\:\x00-\x1f]|^\.(?=\.?$|git$)", "_", name)
    return tame.encode()[-NAME_BYTES:].decode(errors="ignore") or "_"
