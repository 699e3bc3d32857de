"""Finds the parts of the host's toolchains, starting from the folders on PATH."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc/alternatives")
PROGRAM_FOLDERS = ("bin", "sbin", "shims")
INSTALLATION = ("bin", "lib", "lib64", "libexec", "include", "share")
VERSION_MANAGER = ("bin", "libexec", "plugins", "versions", "version", "pyenv.d", "rbenv.d")

# What marks a folder as a toolchain, and the parts of it that programs need. The folder is never
# shown whole, since settings and credentials lie beside those parts.
LAYOUTS = {
    "pyvenv.cfg": (*INSTALLATION, "pyvenv.cfg"),
    "conda-meta": (*INSTALLATION, "ssl"),
    "lib/python3*/os.py": INSTALLATION,
    "lib/ruby": INSTALLATION,
    "lib/rustlib": INSTALLATION,
    "lib/gcc": INSTALLATION,
    "lib/clang": INSTALLATION,
    "lib/node_modules": INSTALLATION,
    "pkg/tool": ("bin", "lib", "pkg", "src", "api", "go.env", "VERSION"),
    "lib/modules": (*INSTALLATION, "conf", "jmods", "release"),
    "bin/m2.conf": ("bin", "boot", "lib", "conf/logging"),
    "lib/gradle-*.jar": ("bin", "lib"),
    "shims": VERSION_MANAGER,
}
LONGEST_LINK_CHAIN = 16


def is_system(path: str) -> bool:
    return f"{path}/".startswith(tuple(f"{folder}/" for folder in SYSTEM))


class Toolchains:
    """The paths to show, and the variables that their programs need with another HOME."""

    def __init__(self, folders: list[Path], environment: Mapping[str, str]) -> None:
        self.paths: set[Path] = set()
        self.covered: set[Path] = set()
        self.env: dict[str, str] = {}
        self._environment = environment
        self._searched: set[Path] = set()
        for folder in folders:
            self._add_programs(folder)

    def _add_programs(self, folder: Path) -> None:
        if folder in self._searched or not (os.access(folder, os.R_OK) and folder.is_dir()):
            return
        self._searched.add(folder)
        self.paths.add(folder)
        if folder.resolve() != folder:
            self._add_programs(folder.resolve())
            if is_system(str(folder)):
                return
        self._add_installation(folder)
        for target in _link_targets(folder):
            self._add_linked_program(target)

    def _add_installation(self, folder: Path) -> None:
        prefix = folder.parent
        if folder.name not in PROGRAM_FOLDERS or is_system(str(folder)):
            return
        if prefix.name == ".local":
            # Every program keeps its private data in the `share` beside these.
            self.paths.update(prefix.glob("lib/node_modules"))
            return
        self.paths.update(_parts(prefix))
        # This hook writes shims after each `pip install`, and fails it when they are read-only.
        self.covered.update(prefix.glob("pyenv.d/exec/pip-rehash"))
        if (prefix / "pyvenv.cfg").is_file():
            for line in (prefix / "pyvenv.cfg").read_text(errors="replace").splitlines():
                name, _, value = line.partition("=")
                if name.strip() == "home":
                    self._add_programs(Path(value.strip()))
        if (folder / "rustup").exists():
            rustup = Path(self._environment.get("RUSTUP_HOME") or prefix.parent / ".rustup")
            self.paths.update(rustup / p for p in ("toolchains", "settings.toml", "update-hashes"))
            self.env["RUSTUP_HOME"] = str(rustup)

    def _add_linked_program(self, target: Path) -> None:
        if not (os.access(target, os.X_OK) and target.is_file()):
            return
        self.paths.add(target)
        for place in {target, target.parent.resolve() / target.name}:
            if "node_modules" in place.parts:
                self.paths.add(Path(*place.parts[: place.parts.index("node_modules") + 1]))
            elif place.parent.name in PROGRAM_FOLDERS and _parts(place.parent.parent):
                self._add_programs(place.parent)


def _parts(prefix: Path) -> list[Path]:
    layouts = (parts for marker, parts in LAYOUTS.items() if any(prefix.glob(marker)))
    return [prefix / part for parts in layouts for part in parts]


def _link_targets(folder: Path) -> Iterator[Path]:
    """Each step outside the system folders on the way from the folder's links to their files."""
    for entry in os.scandir(folder):
        path, is_link = entry.path, entry.is_symlink()
        for _ in range(LONGEST_LINK_CHAIN):
            if not is_link:
                break
            # Paths stay strings, as /usr/bin holds hundreds of links and pathlib triples the cost.
            path = os.path.normpath(os.path.join(path, "..", os.readlink(path)))  # noqa: PTH115, PTH118
            is_link = os.path.islink(path)  # noqa: PTH114
            if not is_system(path):
                yield Path(path)
