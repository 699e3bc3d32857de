"""Programs that HQ takes from conda-forge, into the user's cache folder, on first need."""

import fcntl
import shutil
import subprocess
import sys
from pathlib import Path

import platformdirs

from hq_core.base.errors import Unavailable

# Each group is a folder of its own, so a worker with outside servers downloads no Postgres.
GROUPS = {
    "sandbox": ("bubblewrap >=0.11", "socat"),
    "ripgrep": ("ripgrep >=14",),
    "postgres-18": ("postgresql 18.*",),
    "valkey": ("valkey-server",),
    # The two halves of Playwright must match, and it follows Firefox's protocol closely.
    "playwright": ("python 3.12.*", "playwright-python 1.58.*", "playwright 1.58.*"),
    "firefox": ("firefox 157.*", "gtk3", "alsa-lib", "dbus", "xorg-libxtst", "fonts-conda-forge"),
    "documents": (
        "python 3.12.*",
        "pip",
        "openpyxl",
        "xlsxwriter",
        "python-docx",
        "python-pptx",
        "pandas",
        "matplotlib-base",
        "reportlab",
        "pypdf",
        "fonts-conda-forge",
    ),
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
                _download(folder, specs)
                whole.touch()
    return folder


def _download(folder: Path, specs: tuple[str, ...]) -> None:
    """Downloads in a process of its own, as rattler starts threads that a later fork would lack."""
    print(f"Downloading {', '.join(specs)} from conda-forge, once.", file=sys.stderr)
    command = [sys.executable, "-P", "-m", "workers.base.download", str(folder), *specs]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True)
    if done.returncode:
        cause = done.stdout.strip() or f"exit code {done.returncode}"
        raise Unavailable(
            f"Could not download {', '.join(specs)} ({cause}): check the network and try again."
        )
