"""A local Bot API server serves no files over HTTP. It names their paths on its own disk."""

import os
from dataclasses import dataclass
from pathlib import Path

from hq_core.base.limits import ATTACHMENT_BYTES


@dataclass(frozen=True)
class NoFile:
    """Names the phrase that says why a file is missing.

    It never holds the path, which has the bot's token in it.
    """

    key: str
    cause: str = ""


TOO_BIG = NoFile("file-too-big")


def read_local_file(folder: Path | None, path: str) -> bytes | NoFile:
    """Reads only under `folder`.

    Otherwise the server could have any file of this host read to an agent.
    """
    if folder is None:
        return NoFile("file-local-only")
    try:
        real = Path(os.path.realpath(path))
        if not real.is_relative_to(os.path.realpath(folder.expanduser())):
            return NoFile("file-outside")
        if real.exists() and not real.is_file():
            return NoFile("file-unreadable", "not a file")
        with real.open("rb") as file:
            content = file.read(ATTACHMENT_BYTES + 1)
    except (OSError, ValueError) as failure:
        return NoFile("file-unreadable", getattr(failure, "strerror", None) or "not a path")
    return content if len(content) <= ATTACHMENT_BYTES else TOO_BIG
