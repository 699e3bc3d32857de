"""HQ's one client of conda-forge: `python -m workers.base.download --help`."""

import argparse
import asyncio
import os
import shutil
import sys
from pathlib import Path

import rattler

CHANNELS = ["conda-forge"]


async def install(asked: argparse.Namespace, gateway: rattler.Gateway) -> None:
    records = await rattler.solve(
        CHANNELS, asked.specs, gateway=gateway, virtual_packages=rattler.VirtualPackage.detect()
    )
    if asked.no_dependencies:
        names = {spec.split()[0] for spec in asked.specs}
        records = [record for record in records if record.name.normalized in names]
    packages = asked.into / ".packages" if asked.keep_no_packages else asked.cache
    await rattler.install(
        records, asked.into, cache_dir=packages, show_progress=sys.stderr.isatty()
    )
    if asked.keep_no_packages:
        shutil.rmtree(packages)


async def list_versions(asked: argparse.Namespace, gateway: rattler.Gateway) -> None:
    platforms = [rattler.Platform.current(), rattler.Platform("noarch")]
    found = await gateway.query(CHANNELS, platforms, asked.specs, recursive=False)
    print(*{str(record.version) for records in found for record in records}, flush=True)


async def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("specs", nargs="+")
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--into", type=Path, help="Without it, the versions are listed.")
    parser.add_argument("--no-dependencies", action="store_true")
    parser.add_argument(
        "--keep-no-packages", action="store_true", help="Removing the folder frees all its space."
    )
    asked, code = parser.parse_args(), 0
    try:
        gateway = rattler.Gateway(cache_dir=asked.cache / "index")
        await (install if asked.into else list_versions)(asked, gateway)
    except Exception as failure:
        print(str(failure).strip().partition("\n")[0], flush=True)
        code = 1
    # A thread of rattler's that is still running can abort Python's own exit.
    os._exit(code)


if __name__ == "__main__":
    asyncio.run(main())
