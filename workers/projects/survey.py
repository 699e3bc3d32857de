"""Finds a project's parts, at its top and in its subfolders, and puts their commands together.

No setup here insists on a frozen lock file: a role has no network, so running setup again is how
it brings the lock file into step with a dependency that it has added.
"""

import shlex
from collections.abc import Callable, Iterator

from hq_core.base.limits import PROJECT_PARTS
from workers.projects.ci import Hints, read_hints
from workers.projects.ecosystems import compiled, node, python, scripting
from workers.projects.ecosystems.part import Part
from workers.projects.project import Project
from workers.projects.version_files import pinned
from workers.projects.wishes import ANY, Wish

Reader = Callable[[Project, Hints], Part | None]
ECOSYSTEMS: tuple[tuple[Reader, tuple[str, ...]], ...] = (
    (python.read, python.MANIFESTS),
    (node.read, node.MANIFESTS),
    (compiled.rust, ("Cargo.toml",)),
    (compiled.go, ("go.mod",)),
    (compiled.java, ("pom.xml", *compiled.GRADLE_FILES)),
    (scripting.ruby, ("Gemfile",)),
    (scripting.php, ("composer.json",)),
)


def survey(project: Project) -> Part:
    """The whole project as one part, with one wish for each toolchain. It reaches no network."""
    hints = read_hints(project)
    found = sorted(_parts(project, hints), key=lambda each: bool(each[0].folder))[:PROJECT_PARTS]
    if not any(part.tests for _, part in found) and (made := compiled.make(project, hints)):
        found.append((project, made))
    whole, wishes = Part([], services=sorted(hints.services)), pinned(project)
    for place, part in found:
        wishes += [*(pinned(place) if place.folder else []), *part.toolchains]
        whole.setup += [_within(place, " && ".join(part.setup))] if part.setup else []
        whole.tests += [_within(place, command) for command in part.tests]
        whole.extras += [_within(place, command) for command in dict.fromkeys(part.extras)]
        whole.services += part.services
        whole.env |= part.env
    for name in dict.fromkeys(wish.name for wish in wishes):
        whole.toolchains.append(_strongest([w for w in wishes if w.name == name], hints))
    return whole


def _parts(project: Project, hints: Hints) -> Iterator[tuple[Project, Part]]:
    for read, manifests in ECOSYSTEMS:
        covered: list[str] = []
        for folder in ("", *project.folders_with(*manifests)[: 4 * PROJECT_PARTS]):
            if folder.startswith(tuple(covered)):
                continue
            place = project.inside(folder) if folder else project
            if part := read(place, hints):
                # A Python project's own pytest already finds the tests in its subfolders.
                if part.is_workspace or read is python.read:
                    covered.append(folder and f"{folder}/")
                yield place, part


def _within(place: Project, command: str) -> str:
    return f"(cd {shlex.quote(place.folder)} && {command})" if place.folder else command


def _strongest(wishes: list[Wish], hints: Hints) -> Wish:
    """A pin wins. A range is narrowed to the versions in it that CI tests with."""
    named = [wish for wish in wishes if wish.text not in ANY] or wishes
    wish = next((wish for wish in named if wish.pin), named[0])
    tested = [v for v in hints.versions.get(wish.name, []) if wish.allows(f"{v}.99")]
    if wish.pin or not wish.is_understood or not tested:
        return wish
    return Wish(wish.name, wish.text, wish.source, tuple(dict.fromkeys(tested)))
