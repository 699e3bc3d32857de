"""Tries the tools, which need HQ's own interpreter to work inside a sandbox."""

import asyncio
import tempfile
from pathlib import Path

from hq_core.base.errors import Unavailable
from workers.sandbox.box import Box
from workers.sandbox_tools.shell import Shell


def require_tools() -> None:
    async def start(folder: Path) -> None:
        shell = Shell(Box(plain=True), folder)
        await shell.start()
        await shell.close()

    with tempfile.TemporaryDirectory() as folder:
        try:
            asyncio.run(start(Path(folder)))
        except Unavailable as failure:
            cause = str(failure).rpartition(": run ")[0]
            raise Unavailable(
                f"{cause} with HQ's Python in it: install HQ with the system's Python, "
                "or with one from uv, pyenv or conda."
            ) from None
