"""Programs that HQ takes from conda-forge, into the user's cache folder, on first need."""

import asyncio
import fcntl
import shutil
import sys
from pathlib import Path

import platformdirs

from hq_core.errors import Unavailable

# Each group is a folder of its own, so a worker with outside servers downloads no Postgres.
GROUPS = {
    "sandbox": ("bubblewrap >=0.11", "socat"),
    "postgres-18": ("postgresql 18.*",),
    "valkey": ("valkey-server",),
}


def programs_folder() -> Path:
    return platformdirs.user_cache_path("hq") / "programs"


def program(group: str, name: str) -> Path:
    return installed(group, GROUPS[group]) / "bin" / name


def installed(group: str, specs: tuple[str, ...]) -> Path:
    """The group's folder, downloaded if this is its first use."""
    folder = programs_folder() / group
    whole = folder / ".whole"
    if not whole.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with (folder.parent / ".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not whole.exists():
                shutil.rmtree(folder, ignore_errors=True)
                asyncio.run(_download(folder, specs))
                whole.touch()
    return folder


async def _download(folder: Path, specs: tuple[str, ...]) -> None:
    import rattler

    print(f"Downloading {', '.join(specs)} from conda-forge, once.", file=sys.stderr)
    cache = folder.parent.parent / "downloads"
    try:
        records = await rattler.solve(
            ["conda-forge"],
            specs,
            gateway=rattler.Gateway(cache_dir=cache / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, folder, cache_dir=cache, show_progress=sys.stderr.isatty())
    except Exception as failure:
        cause = str(failure).strip().partition("\n")[0]
        raise Unavailable(
            f"Could not download {', '.join(specs)} ({cause}): check the network and try again."
        ) from failure
