"""The files in which a project pins its toolchains for a version manager."""

import re
from collections.abc import Iterator

from hq_core.records.delivery.recipe import TOOLCHAIN_ALIASES, TOOLCHAIN_NAMES
from workers.projects.project import Project
from workers.projects.wishes import NUMBER, Wish

MISE = ("mise.toml", ".mise.toml", ".config/mise.toml", ".config/mise/config.toml")
ONE_VERSION = {
    ".nvmrc": "node",
    ".node-version": "node",
    ".python-version": "python",
    ".ruby-version": "ruby",
    ".java-version": "java",
    ".go-version": "go",
    ".bun-version": "bun",
    ".php-version": "php",
}
NODE_NAMES = {
    "erbium": "12", "fermium": "14", "gallium": "16", "hydrogen": "18", "iron": "20", "jod": "22",
    "krypton": "24",
}  # fmt: skip
# A maker's name may come first and a build last, as in temurin-21.0.2+13.0.LTS and ruby-3.3.0-p0.
DECORATED = re.compile(rf"(?:(?:c?python|ruby|go|prefix)[-@:]?)?v?({NUMBER})(?:[-+]\S*)?")
JAVA = re.compile(r"(?:[a-z][a-z0-9]*-)*(?:1\.)?([0-9]{1,3})(?:[-+._u]\S*)?")


def pinned(project: Project) -> list[Wish]:
    """The first wish for a toolchain is the one that counts."""
    return [
        wish_for(name, text, project.path_of(path))
        for tool, text, path in _entries(project)
        if (name := TOOLCHAIN_ALIASES.get(tool.lower(), tool.lower())) in TOOLCHAIN_NAMES
    ]


def wish_for(name: str, text: str, source: str) -> Wish:
    text = text.strip().strip("\"'").lower()[:100]
    if name == "node":
        text = NODE_NAMES.get(text.removeprefix("lts").lstrip("/-"), text)
    # Each maker of Java numbers its builds in its own way, so only the first number counts.
    plain = (JAVA if name == "java" else DECORATED).fullmatch(text)
    return Wish(name, plain[1] if plain else text, source)


def _entries(project: Project) -> Iterator[tuple[str, str, str]]:
    for path in MISE:
        tools = project.toml(path).table("tools")
        for tool in tools:
            options = [*tools.tables(tool), tools.table(tool)][0]
            yield tool.removeprefix("core:"), options.text("version") or tools.text(tool), path
    for tool, *versions in _lines(project, ".tool-versions"):
        yield tool, next(iter(versions), ""), ".tool-versions"
    for path, name in ONE_VERSION.items():
        for words in _lines(project, path)[:1]:
            yield name, words[0], path
    for path in ("rust-toolchain.toml", "rust-toolchain"):
        if path == "rust-toolchain" and len(lines := _lines(project, path)) == 1:
            yield "rust", lines[0][0], path
        elif channel := project.toml(path).table("toolchain").text("channel"):
            yield "rust", channel, path


def _lines(project: Project, path: str) -> list[list[str]]:
    lines = (line.partition("#")[0].split() for line in project.text(path).split("\n"))
    return [words for words in lines if words]
