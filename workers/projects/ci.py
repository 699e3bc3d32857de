"""Hints from a project's CI files: the commands, services and versions that it is tested with."""

import re
from dataclasses import dataclass, field

from workers.projects.project import Project, Table
from workers.projects.version_files import wish_for

WORKFLOW = re.compile(r"\.(github|gitea|forgejo)/workflows/[^/]+\.ya?ml")
OTHER_FILES = (".gitlab-ci.yml", ".travis.yml")
NOT_A_TEST = re.compile(r"release|publish|deploy|docs|pages|codeql|stale|autofix|bench", re.I)
IMAGES = {"postgres": "postgres|postgis|pgvector", "redis": "redis|valkey"}
# PHP is not among them: conda-forge's older builds lack extensions that PHPUnit needs.
VERSIONED = ("python", "node", "ruby", "java")
# YAML's aliases let a small file name the same list a great many times.
MOST_FILES, MOST_JOBS, MOST_STEPS, MOST_LINES = 20, 30, 50, 50


@dataclass
class Hints:
    commands: list[str] = field(default_factory=list)
    services: set[str] = field(default_factory=set)
    versions: dict[str, list[str]] = field(default_factory=dict)

    def matching(self, pattern: str) -> list[str]:
        """What CI runs that fits the pattern from its start to its end, less any launcher."""
        return list(dict.fromkeys(c for c in self.commands if re.fullmatch(pattern, c)))


def read_hints(project: Project) -> Hints:
    hints = Hints()
    workflows = [p for p in project.files if WORKFLOW.fullmatch(p) and not NOT_A_TEST.search(p)]
    for path in (*workflows[:MOST_FILES], *OTHER_FILES):
        top = project.yaml(path)
        jobs = top.table("jobs") if path in workflows else Table({"": top, **top})
        for name in list(jobs)[:MOST_JOBS]:
            if not NOT_A_TEST.search(name):
                _read_job(jobs.table(name), hints)
    return hints


def _read_job(job: Table, hints: Hints) -> None:
    services = [*map(Table.of, job.table("services").values()), *job.tables("services")]
    images = [*job.texts("services"), *(s.text("image") or s.text("name") for s in services)]
    hints.services |= {name for name, image in IMAGES.items() if re.search(image, " ".join(images))}
    scripts = job.texts("script")[:MOST_STEPS]
    for step in job.tables("steps")[:MOST_STEPS]:
        scripts += step.texts("run")[:1]
        for name in VERSIONED:
            for text in _values(step.table("with").text(f"{name}-version"), job):
                if version := wish_for(name, text, "").pin:
                    hints.versions.setdefault(name, []).append(version)
    for script in scripts:
        for line in re.split(r"\n|&&", script[:2000].replace("\\\n", " "))[:MOST_LINES]:
            launcher = r"^((uv|poetry|pdm) run( --[\w-]+)*|uvx|python3? -m) "
            hints.commands.append(re.sub(launcher, "", " ".join(line.split())))


def _values(text: str, job: Table) -> list[str]:
    if key := re.fullmatch(r"\$\{\{\s*matrix\.([\w-]+)\s*\}\}", text):
        return job.table("strategy", "matrix").texts(key[1])[:10]
    return [text]
