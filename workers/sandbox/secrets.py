"""What stays out of sight inside the folders that a sandbox is shown."""

import os
import stat
from collections.abc import Iterable
from pathlib import Path

OWN_ETC = Path(__file__).with_name("etc")
CREDENTIALS = frozenset(
    (
        ".env", ".netrc", ".git-credentials", ".pgpass", ".ssh", ".aws", ".gnupg", ".docker",
        ".npmrc", "npmrc", ".yarnrc", ".yarnrc.yml", "pip.conf", ".pypirc", "uv.toml",
        "credentials", "credentials.toml", "auth.json", "auth.toml", ".condarc", "hq.env",
        "settings.xml", "settings-security.xml", "gradle.properties",
    )
)  # fmt: skip
NEVER_WHOLE = ("/etc", "/home", "/root", "/tmp", "/var/lib", "/var/tmp")
NEVER_IN_PART = ("/proc", "/sys", "/dev", "/run", "/workspace")

TOO_LARGE_TO_SEARCH = ("lib", "lib64", "include", "share", "src", "node_modules")


def may_show(path: Path, hq_home: Path) -> bool:
    real, home = path.resolve(), Path.home().resolve()
    private = (home / ".config", home / ".local/share", home / ".cache", *map(Path, NEVER_WHOLE))
    return not (
        any(folder.is_relative_to(real) for folder in private)
        or any(real.is_relative_to(folder) for folder in (hq_home, *NEVER_IN_PART))
        or real.name in CREDENTIALS
    )


def secrets_in(folder: Path, hq_home: Path) -> list[Path]:
    """HQ's home, and the credentials files in the folder's top two levels or an `etc` there."""
    real, found = folder.resolve(), []
    if hq_home.is_relative_to(real) and hq_home.exists():
        found.append(folder / hq_home.relative_to(real))
    for parent, folders, files in os.walk(folder):
        names = CREDENTIALS.intersection((*folders, *files))
        # A link's target is either out of sight or covered in its own place.
        found += [path for name in names if not (path := Path(parent, name)).is_symlink()]
        if parent != str(folder) or folder.name in TOO_LARGE_TO_SEARCH:
            folders[:] = {"etc"}.intersection(folders)
    return outermost(found)


def private_in(folder: Path) -> list[Path]:
    """What an ordinary user may not read, such as a key that was put among the certificates."""
    return outermost(path for path in folder.rglob("*") if not path.lstat().st_mode & stat.S_IROTH)


def cover(secret: Path) -> list[str]:
    """The arguments that put something empty in a path's place."""
    if secret.is_dir():
        return ["--tmpfs", str(secret), "--remount-ro", str(secret)]
    return ["--ro-bind", str(OWN_ETC / "empty"), str(secret)]


def outermost(paths: Iterable[Path]) -> list[Path]:
    kept: list[Path] = []
    for path in sorted(paths):
        if not kept or not path.is_relative_to(kept[-1]):
            kept.append(path)
    return kept
