"""Submodules, as plain files at their pinned commits."""

import hashlib
import posixpath
from collections.abc import Iterator
from pathlib import Path

from workers.base.git_command import ANY_EXIT, Git, as_text
from workers.git.kept import KeptMirror
from workers.git.location import URL
from workers.git.mirror import Mirror
from workers.git.refs import own_folder


def fill(
    files: Path, git: Git, mirror: Mirror, base: str, commit: str, owners: Path | None = None
) -> dict[str, Path]:
    """Checks out each submodule that `commit` pins, and returns their folders by name.

    Addresses come from `base`, so that no agent can send the owner's credentials anywhere.
    `owners` is the owner's own checkout of this repository, where it is a submodule itself.
    """
    if not (files / ".gitmodules").is_file():
        return {}
    listing = git("config", "-z", "--list", "--blob", f"{base}:.gitmodules", ok=ANY_EXIT)
    declared = dict(as_text(record).partition("\n")[::2] for record in listing.records)
    entries = (as_text(row).partition("\t") for row in git("ls-tree", "-rdz", commit).records)
    pinned = {path: facts.split()[2] for facts, _, path in entries if facts.startswith("160000")}
    is_local = mirror.location.path and not isinstance(mirror, KeptMirror)
    filled, owners = {}, owners or mirror.location.path
    for key, path in declared.items():
        name = key.removeprefix("submodule.").removesuffix(".path")
        url = declared.get(f"submodule.{name}.url")
        if not (url and path in pinned) or declared.get(f"submodule.{name}.update") == "none":
            continue
        address = _resolved(mirror.location.address, url)
        copy = _owners_copy(owners, name, path) if owners else None
        if address.startswith("/") and not is_local:
            continue  # a repository elsewhere may not name folders of this host
        folder = mirror.folder / "modules" / hashlib.sha256(address.encode()).hexdigest()[:16]
        module, pin = Mirror(folder, address, "HEAD", mirror.location.access), pinned[path]
        if not module.has(pin):
            others = _other_sources(mirror, copy, url)
            if not any(
                Mirror(folder, at, "HEAD", module.location.access).take(pin) for at in others
            ):
                module.ensure(pin)
        module.check_out(pin, files / path)
        fill(files / path, module.git, module, pin, pin, copy)
        filled[name] = files / path
    return filled


def _owners_copy(owners: Path, name: str, path: str) -> Path | None:
    """The submodule as the owner has it, with the commits that they have pushed nowhere."""
    if ".." in name.split("/") or name.startswith("/"):
        return None
    if (owners / path / ".git").exists():
        return owners / path
    put_away = own_folder(owners) / "modules" / name
    return put_away if (put_away / "HEAD").exists() else None


def _other_sources(mirror: Mirror, copy: Path | None, url: str) -> Iterator[str]:
    if copy:
        yield str(copy)
    place = mirror.location
    if place.path and url.startswith(("./", "../")):
        # In a clone, git reads a relative address from where that clone came from.
        origin = place.inside(place.path)("config", "remote.origin.url", ok=ANY_EXIT).text
        origin = origin.removeprefix("file://")
        if origin.startswith("/") or URL.match(origin):
            yield _resolved(origin, url)


def _resolved(parent: str, url: str) -> str:
    if not url.startswith(("./", "../")):
        return url.removeprefix("file://")
    host, colon, path = parent.partition("://" if "://" in parent else ":")
    if parent.startswith("/"):
        host, colon, path = "", "", parent
    return host + colon + posixpath.normpath(f"{path}/{url}")
