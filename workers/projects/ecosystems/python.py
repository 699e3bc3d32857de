"""Python, with pip, uv or Poetry. Each makes `.venv`, which is on a role's PATH."""

import re
import shlex

from workers.projects.ci import Hints
from workers.projects.ecosystems.part import ARGUMENTS, Part, services_for
from workers.projects.project import Project, Table
from workers.projects.wishes import Wish

MANIFESTS = ("pyproject.toml", "setup.py", "requirements.txt", "manage.py")
TEST_GROUPS = ("test", "tests", "testing", "dev")
TEST_FILE = re.compile(r"(^|/)(test_[^/]*|[^/]*_test|tests)\.py$")
REQUIREMENTS = re.compile(
    r"requirements([-_./](base|dev|tests?|testing|lint))?\.txt|(dev|tests?)[-_]requirements\.txt"
    r"|tests?/requirements\.txt"
)
# Each tool, its usual command, and the commands of CI that change no file.
TOOLS = {
    "mypy": ("mypy .", f"mypy{ARGUMENTS}"),
    "ruff": ("ruff check .", f"ruff (check(?!.*--fix)|format(?=.*--(check|diff))){ARGUMENTS}"),
    "flake8": ("flake8 --extend-exclude .venv", f"flake8(?!.*--exit-zero){ARGUMENTS}"),
    "black": ("black --check .", f"black(?=.*--check){ARGUMENTS}"),
}
POETRY = "~/.poetry/bin/poetry"


def read(project: Project, hints: Hints) -> Part | None:
    manifest = project.toml("pyproject.toml")
    requirements = sorted(filter(REQUIREMENTS.fullmatch, project.files))
    is_package = project.has("setup.py") or bool({"project", "build-system"} & manifest.keys())
    has_tests = any(map(TEST_FILE.search, project.files))
    is_uv = project.has("uv.lock") or "workspace" in manifest.table("tool", "uv")
    has_own_tests = has_tests and not project.folders_with(*MANIFESTS)
    if not (is_package or is_uv or requirements or has_own_tests):
        return None
    poetry = manifest.table("tool", "poetry")
    needed = _names(
        [*manifest.table("project").texts("dependencies"), *poetry.table("dependencies")]
    )
    needed |= _names([line for path in requirements for line in project.text(path).split("\n")])
    groups = [poetry.table("group", name, "dependencies") for name in poetry.table("group")]
    for_poetry = _names(
        [name for group in (*groups, poetry.table("dev-dependencies")) for name in group]
    )
    lists = (
        manifest.table("project", "optional-dependencies"),
        manifest.table("dependency-groups"),
    )
    declared = needed.union(for_poetry, *(_names(each.texts(k)) for each in lists for k in each))
    declared |= _names(manifest.table("tool", "uv").texts("dev-dependencies"))
    commands = _tool_commands(manifest, hints, declared)
    runner = ["pytest"] if has_tests else []
    missing = [tool for tool in (*commands, *runner) if tool not in declared]
    extras, own_groups = (_lists_to_install(each, {*commands, *runner}) for each in lists)
    group_options = [word for name in own_groups for word in ("--group", name)]

    asked = manifest.table("project").text("requires-python")
    asked = asked or poetry.table("dependencies").text("python")
    part = Part([Wish("python", asked, project.path_of("pyproject.toml"))])
    if is_uv:
        uv = manifest.table("tool", "uv")
        part.is_workspace = "workspace" in uv
        part.toolchains += [Wish("uv", uv.text("required-version"), part.toolchains[0].source)]
        options = ["--all-packages"] if part.is_workspace else []
        options += [word for name in extras for word in ("--extra", name)]
        part.setup = [shlex.join(["uv", "sync", *options, *group_options])]
        part.setup += [shlex.join(["uv", "pip", "install", *missing])] if missing else []
    elif project.has("poetry.lock") or for_poetry:
        part.setup = ["python3 -m venv .venv ~/.poetry", "~/.poetry/bin/pip install poetry"]
        part.setup += [
            f"({POETRY} check --lock || {POETRY} lock)",
            f"{POETRY} install --all-extras",
        ]
        part.setup += [shlex.join([".venv/bin/pip", "install", *missing])] if missing else []
    else:
        # The install is editable, so that the checks run the clone's code and never a copy.
        wanted = ["-e", f".[{','.join(extras)}]" if extras else "."] if is_package else []
        wanted += [word for path in requirements for word in ("-r", path)]
        part.setup = ["python3 -m venv .venv"]
        part.setup += [".venv/bin/pip install 'pip>=25.1'"] if own_groups else []  # for --group
        wanted += [*group_options, *dict.fromkeys([*runner, *missing])]
        part.setup += [shlex.join([".venv/bin/pip", "install", *wanted])]
    if project.has_ending(".c", ".cpp", ".pyx"):
        part.toolchains += [Wish("cc")]
    by_django = project.has("manage.py") and "pytest-django" not in declared
    test = "manage.py test" if by_django else "-m pytest"
    part.tests = [f".venv/bin/python {test}"] if has_tests else []
    part.extras = [f".venv/bin/{command}" for each in commands.values() for command in each]
    part.services = services_for(needed)
    return part


def _tool_commands(manifest: Table, hints: Hints, declared: set[str]) -> dict[str, list[str]]:
    """The tools that the project depends on or that its CI runs, as CI runs them."""
    commands = {}
    for tool, (usual, in_ci) in TOOLS.items():
        if tool == "mypy" and {"files", "packages"} & manifest.table("tool", "mypy").keys():
            usual = "mypy"
        if found := hints.matching(in_ci)[:2] or ([usual] if tool in declared else []):
            commands[tool] = found
    return commands


def _lists_to_install(lists: Table, tools: set[str]) -> list[str]:
    """Of extras or groups: the one for tests, and those that bring a tool which it lacks."""
    chosen = [name for name in TEST_GROUPS if name in lists][:1]
    for tool in sorted(tools):
        holders = [name for name in lists if tool in _names(lists.texts(name))]
        if not set(holders) & set(chosen):
            chosen += holders[:1]
    return chosen


def _names(requirements: list[str]) -> set[str]:
    return {name[0].lower() for each in requirements if (name := re.match(r"[\w-]+", each))}
