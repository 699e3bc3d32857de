"""A project's tracked files, or those of one folder in it."""

import functools
import json
import tomllib
from collections.abc import Callable, Iterable
from typing import Any, Self

import yaml

from hq_core.base.limits import MANIFEST_BYTES
from hq_core.base.plain_text import one_line
from workers.git.mirror import Mirror

# What lies in these is not the project itself.
ASIDE = frozenset(
    (
        "example", "examples", "sample", "samples", "demo", "demos", "doc", "docs", "website",
        "test", "tests", "testdata", "fixtures", "e2e", "bench", "benches", "benchmark",
        "benchmarks", "fuzz", "vendor", "third_party", "node_modules", "template", "templates",
        "playground", "scripts", "tools",
    )
)  # fmt: skip
DEEPEST_PART = 2


class Project:
    def __init__(
        self, files: Iterable[str], read: Callable[[str], bytes | None], folder: str = ""
    ) -> None:
        self.files, self.folder = dict.fromkeys(files).keys(), folder
        self._read = functools.cache(read)
        self.unread: dict[str, str] = {}  # each broken manifest that was met, and its fault

    @classmethod
    def at(cls, mirror: Mirror, commit: str) -> Self:
        return cls(mirror.files(commit), lambda path: mirror.read(commit, path))

    def inside(self, folder: str) -> "Project":
        start = f"{folder}/"
        files = [path.removeprefix(start) for path in self.files if path.startswith(start)]
        part = Project(files, lambda path: self._read(start + path), self.path_of(folder))
        part.unread = self.unread
        return part

    def path_of(self, path: str) -> str:
        """The path from the top of the repository."""
        return f"{self.folder}/{path}" if self.folder else path

    def folders_with(self, *names: str) -> list[str]:
        """The subfolders that hold one of these files, the shallowest first."""
        found = {
            "/".join(folders)
            for *folders, name in (path.split("/") for path in self.files)
            if name in names and 0 < len(folders) <= DEEPEST_PART
            if not any(each.lower() in ASIDE or each[0] in "._-" for each in folders)
        }
        return sorted(found, key=lambda folder: (folder.count("/"), folder))

    def has(self, *paths: str) -> bool:
        return any(path in self.files for path in paths)

    def has_ending(self, *endings: str) -> bool:
        return any(path.endswith(endings) for path in self.files)

    def text(self, path: str) -> str:
        content = (self._read(path) if self.has(path) else None) or b""
        # PowerShell's `node -v > .nvmrc` writes UTF-16.
        text = content[:MANIFEST_BYTES].decode(json.detect_encoding(content), errors="replace")
        return "\n".join(text.splitlines())

    def json(self, path: str) -> "Table":
        return self._parsed(path, json.loads)

    def toml(self, path: str) -> "Table":
        return self._parsed(path, tomllib.loads)

    def yaml(self, path: str) -> "Table":
        # This loader leaves every value a string, so Python 3.10 does not become 3.1.
        return self._parsed(path, lambda text: yaml.load(text, yaml.BaseLoader))

    def _parsed(self, path: str, parse: Callable[[str], object]) -> "Table":
        try:
            return Table.of(parse(self.text(path)) if self.has(path) else None)
        except (ValueError, RecursionError, yaml.YAMLError) as fault:
            self.unread[self.path_of(path)] = one_line(str(fault), 120)
            return Table()


class Table(dict[str, Any]):
    """A table of a manifest, in which a value of the wrong kind reads as an empty one."""

    @classmethod
    def of(cls, value: object) -> Self:
        return cls(value) if isinstance(value, dict) else cls()

    def table(self, *keys: str) -> "Table":
        return functools.reduce(lambda table, key: Table.of(table.get(key)), keys, self)

    def tables(self, key: str) -> list["Table"]:
        value = self.get(key)
        return [Table.of(each) for each in value] if isinstance(value, list) else []

    def texts(self, key: str) -> list[str]:
        value = self.get(key)
        values = value if isinstance(value, list) else [value]
        return [str(each).strip() for each in values if isinstance(each, str | int | float)]

    def text(self, key: str) -> str:
        return next(iter(self.texts(key)), "")
