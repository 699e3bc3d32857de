"""Installs packages from conda-forge: `python -m workers.base.download FOLDER SPEC...`."""

import asyncio
import os
import sys
from pathlib import Path

import rattler


async def download(folder: Path, specs: list[str]) -> None:
    cache = folder.parent.parent / "downloads"
    records = await rattler.solve(
        ["conda-forge"],
        specs,
        gateway=rattler.Gateway(cache_dir=cache / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, folder, cache_dir=cache, show_progress=sys.stderr.isatty())


async def main() -> None:
    code = 0
    try:
        await download(Path(sys.argv[1]), sys.argv[2:])
    except Exception as failure:
        print(str(failure).strip().partition("\n")[0], flush=True)
        code = 1
    # A thread of rattler's that is still running can abort Python's own exit.
    os._exit(code)


if __name__ == "__main__":
    asyncio.run(main())
