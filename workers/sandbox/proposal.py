"""Proposes a recipe from a project's tracked files, for the owner to see and HQ to try.

No setup here insists on a frozen lock file: a role has no network, so running setup again is how
it brings the lock file into step with a dependency that it has added.
"""

import json
import re
import shlex
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from hq_core.records.delivery.recipe import Recipe

TEST_GROUPS = ("test", "tests", "testing", "dev")
PYTHON_TEST = re.compile(r"(^|/)(test_[^/]*|[^/]*_test|tests)\.py$")
REQUIREMENTS = re.compile(
    r"requirements([-_./](base|dev|tests?|testing))?\.txt|(dev|tests?)[-_]requirements\.txt"
    r"|tests?/requirements\.txt"
)
SERVICE_CLIENTS = {
    "postgres": {
        "pg",
        "postgres",
        "pg-promise",
        "psycopg",
        "psycopg2",
        "psycopg2-binary",
        "asyncpg",
    },
    "redis": {"redis", "ioredis"},
}


@dataclass(frozen=True)
class Project:
    files: list[str]
    read: Callable[[str], bytes | None]

    def has(self, *paths: str) -> bool:
        return any(path in self.files for path in paths)

    def text(self, path: str) -> str:
        content = self.read(path) if self.has(path) else None
        return (content or b"").decode("utf-8-sig", errors="replace")

    def parsed(self, path: str, parse: Callable[[str], object]) -> dict[str, Any]:
        """A broken manifest proposes nothing from itself; its own tool will name the fault."""
        try:
            return _table(parse(self.text(path)))
        except (ValueError, RecursionError):
            return {}


def propose(files: list[str], read: Callable[[str], bytes | None]) -> Recipe:
    project = Project(files, read)
    found = [recipe for kind in (_python, _node, _rust, _go) if (recipe := kind(project))]
    checks = tuple(check for recipe in found for check in recipe.checks)
    return Recipe(
        setup=" && ".join(recipe.setup for recipe in found if recipe.setup),
        checks=checks or _make(project),
        services=tuple(name for recipe in found for name in recipe.services),
    )


def _python(project: Project) -> Recipe | None:
    manifest = project.parsed("pyproject.toml", tomllib.loads)
    requirements = sorted(filter(REQUIREMENTS.fullmatch, project.files))
    is_package = project.has("setup.py") or bool({"project", "build-system"} & manifest.keys())
    has_tests = any(map(PYTHON_TEST.search, project.files))
    if not (is_package or requirements or has_tests):
        return None
    extras = _table(_table(manifest.get("project")).get("optional-dependencies"))
    extra = next((name for name in TEST_GROUPS if name in extras), None)
    groups = _table(manifest.get("dependency-groups"))
    group = next((name for name in TEST_GROUPS if name in groups), None)
    if project.has("uv.lock"):
        options = [*(["--extra", extra] if extra else []), *(["--group", group] if group else [])]
        setup = shlex.join(["uv", "sync", *options])
        if has_tests and 'name = "pytest"' not in project.text("uv.lock"):
            setup += " && uv pip install pytest"
    else:
        # The install is editable, so that the checks run the clone's code and never a copy.
        wanted = ["-e", f".[{extra}]" if extra else "."] if is_package else []
        wanted += [word for path in requirements for word in ("-r", path)]
        wanted += ["--group", group] if group else []
        wanted += ["pytest"] if has_tests else []
        setup = "python3 -m venv .venv && "
        setup += ".venv/bin/pip install 'pip>=25.1' && " if group else ""  # for --group
        setup += shlex.join([".venv/bin/pip", "install", *wanted])
    check = "manage.py test" if project.has("manage.py") else "-m pytest"
    declared = _table(manifest.get("project")).get("dependencies", "")
    words = re.findall(r"[\w-]+", " ".join([str(declared), *map(project.text, requirements)]))
    checks = (f".venv/bin/python {check}",) if has_tests else ()
    return Recipe(setup=setup, checks=checks, services=_services(set(words)))


def _node(project: Project) -> Recipe | None:
    if not project.has("package.json"):
        return None
    manifest = project.parsed("package.json", json.loads)
    packages = {*_table(manifest.get("dependencies")), *_table(manifest.get("devDependencies"))}
    # corepack fetches the very version that the project names.
    runner = "corepack " if "packageManager" in manifest else ""
    if project.has("pnpm-lock.yaml"):
        tool, setup = f"{runner}pnpm", f"{runner}pnpm install"
    elif project.has("yarn.lock"):
        tool, setup = f"{runner}yarn", f"{runner}yarn install"
    elif project.has("package-lock.json", "npm-shrinkwrap.json"):
        # Another version of npm would rewrite a lock file that is in step.
        tool, setup = "npm", "(npm ci || npm install)"
    elif packages or "workspaces" in manifest:
        tool, setup = "npm", "npm install --no-package-lock"
    else:
        tool, setup = "npm", ""
    test = str(_table(manifest.get("scripts")).get("test", ""))
    checks = (f"{tool} test",) if test and "no test specified" not in test else ()
    return Recipe(setup=setup, checks=checks, services=_services(packages))


def _rust(project: Project) -> Recipe | None:
    if not project.has("Cargo.toml"):
        return None
    return Recipe(setup="cargo fetch", checks=("cargo test --workspace --offline",))


def _go(project: Project) -> Recipe | None:
    if not project.has("go.mod"):
        return None
    return Recipe(setup="go mod download", checks=("go test ./...",))


def _make(project: Project) -> tuple[str, ...]:
    rules = "\n".join(map(project.text, ("GNUmakefile", "makefile", "Makefile")))
    for target in ("test", "check"):
        if re.search(rf"^{target}[ \t]*:(?!=)", rules, re.MULTILINE):
            return (f"make {target}",)
    return ()


def _services(packages: set[str]) -> tuple[str, ...]:
    return tuple(name for name, clients in SERVICE_CLIENTS.items() if clients & packages)


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
