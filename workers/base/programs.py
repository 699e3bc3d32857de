"""Programs that HQ takes from conda-forge, into the user's cache folder, on first need."""

import contextlib
import fcntl
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import platformdirs

from hq_core.base.errors import Unavailable

WHOLE = ".whole"  # marks a folder whose download ended well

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


def installed(group: str, specs: tuple[str, ...], options: tuple[str, ...] = ()) -> Path:
    """The group's folder, downloaded if this is its first use. `options` are `download.py`'s."""
    folder = programs_folder() / group
    whole = folder / WHOLE
    if not whole.exists():
        with _locked(group):
            if not whole.exists():
                shutil.rmtree(folder, ignore_errors=True)
                what = ", ".join(specs)
                print(f"Downloading {what} from conda-forge, once.", file=sys.stderr)
                try:
                    _ask_conda_forge(f"download {what}", "--into", str(folder), *options, *specs)
                except Unavailable:
                    shutil.rmtree(folder, ignore_errors=True)
                    raise
                whole.touch()
    return folder


def uninstall(group: str) -> None:
    with _locked(group):
        (programs_folder() / group / WHOLE).unlink(missing_ok=True)
        shutil.rmtree(programs_folder() / group, ignore_errors=True)


def versions_of(package: str) -> list[str]:
    return _ask_conda_forge(f"look up {package} on conda-forge", package).split()


@contextlib.contextmanager
def _locked(group: str) -> Iterator[None]:
    """Each group has its own lock, so a large download holds up only those who need it."""
    programs_folder().mkdir(parents=True, exist_ok=True)
    with (programs_folder() / f".{group}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _ask_conda_forge(purpose: str, *arguments: str) -> str:
    """Asks in a process of its own, as rattler starts threads that a later fork would lack."""
    cache = programs_folder().with_name("downloads")
    command = [sys.executable, "-P", "-m", "workers.base.download", f"--cache={cache}", *arguments]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True)
    if done.returncode:
        cause = done.stdout.strip() or f"exit code {done.returncode}"
        raise Unavailable(f"Could not {purpose} ({cause}): check the network and try again.")
    return done.stdout
