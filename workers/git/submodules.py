"""Submodules, as plain files at their pinned commits."""

import hashlib
import posixpath
from pathlib import Path

from workers.git.command import ANY_EXIT, Git, as_text
from workers.git.mirror import Mirror


def fill(files: Path, git: Git, mirror: Mirror, base: str, commit: str) -> dict[str, Path]:
    """Checks out each submodule that `commit` pins, and returns their folders by name.

    Addresses come from `base`, so that no agent can send the owner's credentials anywhere.
    """
    if not (files / ".gitmodules").is_file():
        return {}
    listing = git("config", "-z", "--list", "--blob", f"{base}:.gitmodules", ok=ANY_EXIT)
    declared = dict(as_text(record).partition("\n")[::2] for record in listing.records)
    entries = (as_text(row).partition("\t") for row in git("ls-tree", "-rdz", commit).records)
    pinned = {path: facts.split()[2] for facts, _, path in entries if facts.startswith("160000")}
    filled = {}
    for key, path in declared.items():
        name = key.removeprefix("submodule.").removesuffix(".path")
        url = declared.get(f"submodule.{name}.url")
        if not (url and path in pinned) or declared.get(f"submodule.{name}.update") == "none":
            continue
        address = _resolved(mirror.location.address, url)
        if address.startswith("/") and not mirror.location.path:
            continue  # a repository elsewhere may not name folders of this host
        folder = mirror.folder / "modules" / hashlib.sha256(address.encode()).hexdigest()[:16]
        module, pin = Mirror(folder, address, "HEAD", mirror.location.access), pinned[path]
        module.ensure(pin)
        module.check_out(pin, files / path)
        fill(files / path, module.git, module, pin, pin)
        filled[name] = files / path
    return filled


def _resolved(parent: str, url: str) -> str:
    if not url.startswith(("./", "../")):
        return url.removeprefix("file://")
    host, colon, path = parent.partition("://" if "://" in parent else ":")
    if parent.startswith("/"):
        host, colon, path = "", "", parent
    return host + colon + posixpath.normpath(f"{path}/{url}")
