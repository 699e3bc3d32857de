"""JavaScript and TypeScript, with npm, pnpm, yarn or bun."""

import re
import shlex

from workers.projects.ci import Hints
from workers.projects.ecosystems.part import Part, services_for
from workers.projects.project import Project, Table
from workers.projects.wishes import Wish

MANIFESTS = ("package.json",)
LOCK_FILES = {
    "pnpm-lock.yaml": "pnpm", "pnpm-workspace.yaml": "pnpm", "bun.lock": "bun", "bun.lockb": "bun",
    "yarn.lock": "yarn", "package-lock.json": "npm", "npm-shrinkwrap.json": "npm",
}  # fmt: skip
# The versions that read a lock file of this format and leave it in that format.
PNPM_FORMATS = {"5": "7", "6": "8", "9": ">=9"}
YARN_FORMATS = {"4": "2", "5": "3", "6": "3"}
# Of each row, the first script that the project has. A build comes first, as others may need it.
EXTRAS = (
    ("build",),
    ("typecheck", "type-check", "check-types", "check:types", "test:types", "types", "tsc"),
    ("lint:check", "lint", "check"),
)
CHECK_IN_CI = r"(npm run|(pnpm|yarn|bun)( run)?) (lint|check|type|format|fmt|prettier)[\w:-]*"
UNFIT = re.compile(r"--(fix|write|apply|watch(All)?(?![=\w]))|\s-w$|no test specified")
TEST_FILE = re.compile(r"[._](test|spec)\.[cm]?[jt]sx?$")
IN_EACH_PACKAGE = {
    "npm": "npm run {} --workspaces --if-present",
    "pnpm": "pnpm --recursive run {}",
    "yarn": "npm run {} --workspaces --if-present",  # Yarn 1 stops at a package that lacks it.
    "berry": "yarn workspaces foreach --all --topological run {}",
    "bun": "bun run --filter '*' {}",
}
MOST_MEMBERS = 30


def read(project: Project, hints: Hints) -> Part | None:
    if not project.has("package.json"):
        return None
    manifest = project.json("package.json")
    is_workspace = "workspaces" in manifest or "packages" in project.yaml("pnpm-workspace.yaml")
    folders = project.folders_with("package.json")[:MOST_MEMBERS] if is_workspace else []
    members = [project.json(f"{folder}/package.json") for folder in folders]
    packages = {
        name
        for each in (manifest, *members)
        for name in (*each.table("dependencies"), *each.table("devDependencies"))
    }
    manager = _manager(project, manifest)
    tool, scripts = manager.name, _scripts(manifest)
    in_members = {name for member in members for name in _scripts(member)}
    is_berry = tool == "yarn" and not manager.allows("1.22.22") and manager.pin[:2] != "1."

    def command(*names: str) -> list[str]:
        if name := next((name for name in names if name in scripts), None):
            is_short = name == "test" and tool != "bun"  # `bun test` is bun's own runner
            return [f"{tool} test" if is_short else f"{tool} run {shlex.quote(name)}"]
        each = IN_EACH_PACKAGE["berry" if is_berry else tool]
        return [each.format(name) for name in names if name in in_members][:1]

    asked = manifest.table("volta").text("node") or manifest.table("engines").text("node")
    part = Part([Wish("node", asked, project.path_of("package.json"))], is_workspace=is_workspace)
    if tool != "npm":
        part.toolchains += [manager]
        part.setup = [f"{tool} install"]
        if tool == "bun" and project.has("bun.lock", "bun.lockb"):
            # Another version of bun would rewrite a lock file that is in step.
            part.setup = ["(bun install --frozen-lockfile || bun install)"]
    elif project.has("package-lock.json", "npm-shrinkwrap.json"):
        # Another version of npm would rewrite a lock file that is in step.
        part.setup = ["(npm ci || npm install)"]
    elif packages or is_workspace:
        part.setup = ["npm install --no-package-lock"]
    if project.has("binding.gyp"):
        part.toolchains += [Wish("python"), Wish("cc"), Wish("make")]
    part.tests = command("test", "test:unit", "test:ci")
    if not part.tests and tool == "bun" and any(map(TEST_FILE.search, project.files)):
        part.tests = ["bun test"]
    # Some runners otherwise wait for changes, or write the snapshots that they should compare.
    part.tests = [f"CI=true {test}" for test in part.tests]
    build, types, lint = (command(*names) for names in EXTRAS)
    if not types and project.has("tsconfig.json") and "typescript" in packages:
        types = ["yarn tsc --noEmit" if is_berry else "node_modules/.bin/tsc --noEmit"]
    named = [line.rpartition(" ")[2] for line in hints.matching(CHECK_IN_CI)]
    part.extras = [*build, *types, *lint, *(each for name in named for each in command(name))]
    part.services = services_for(packages)
    return part


def _scripts(manifest: Table) -> set[str]:
    """Those that end by themselves and change no source file."""
    scripts = manifest.table("scripts")
    return {name for name in scripts if (text := scripts.text(name)) and not UNFIT.search(text)}


def _manager(project: Project, manifest: Table) -> Wish:
    name, _, version = manifest.text("packageManager").partition("+")[0].partition("@")
    if name in LOCK_FILES.values():
        return Wish(name, version, project.path_of("package.json"))
    path = next(filter(project.has, LOCK_FILES), "")
    name = LOCK_FILES.get(path) or ("bun" if project.has("bunfig.toml") else "npm")
    if asked := manifest.table("engines").text(name):
        return Wish(name, asked, project.path_of("package.json"))
    start = project.text(path)[:500] if name in ("pnpm", "yarn") else ""
    if found := re.search(r"^lockfileVersion: ['\"]?(\d+)", start, re.M):
        version = PNPM_FORMATS.get(found[1], "")
    elif name == "yarn":
        found = re.search(r"^__metadata:\n\s+version: (\d+)", start, re.M)
        version = YARN_FORMATS.get(found[1], ">=4") if found else "1"
    return Wish(name, version, project.path_of(path))
