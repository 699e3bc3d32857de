"""Go, Rust, Java and whatever a Makefile builds. Checks have no network, so setup fetches all."""

import re

from workers.projects.ci import Hints
from workers.projects.ecosystems.part import ARGUMENTS, Part
from workers.projects.project import Project
from workers.projects.wishes import NUMBER, Wish

GRADLE_FILES = ("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")
MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
JAVA_RELEASE = re.compile(
    r"(?:<(?:maven\.compiler\.(?:release|source)|java\.version|release)>"
    r"|JavaLanguageVersion\.of\(|jvmToolchain\()\s*(?:1\.)?(\d{1,3})"
)
WRAPPER = "gradle/wrapper/gradle-wrapper"
# From each release of Gradle on, the Javas that it runs on, up to the last with long-term support.
JAVA_FOR_GRADLE = {(9, 0): ">=17", (8, 5): "<=21", (7, 3): "<=17", (5, 0): "<=11", (0, 0): "8"}


def go(project: Project, hints: Hints) -> Part | None:
    if not project.has("go.mod"):
        return None
    module = project.text("go.mod")
    least = re.search(rf"^\s*go\s+({NUMBER})", module, re.M)
    wish = Wish("go", f">={least[1]}" if least else "", project.path_of("go.mod"))
    if suggested := re.search(rf"^\s*toolchain\s+go({NUMBER})", module, re.M):
        wish = Wish("go", f">={suggested[1]}", wish.source)
    part = Part([wish], ["go mod download"], ["go test ./..."], ["go vet ./..."])
    if project.has_ending(".c") or "mattn/go-sqlite3" in module:
        part.toolchains += [Wish("cc")]
        part.env = {"CGO_ENABLED": "1", "CC": "cc", "CXX": "c++"}
    return part


def rust(project: Project, hints: Hints) -> Part | None:
    if not project.has("Cargo.toml"):
        return None
    manifest = project.toml("Cargo.toml")
    package = manifest.table("workspace", "package") or manifest.table("package")
    least = package.text("rust-version")
    lints = hints.matching(f"cargo (clippy(?!.*--fix)|fmt(?=.*--check)){ARGUMENTS}")
    return Part(
        [Wish("rust", least and f">={least}", project.path_of("Cargo.toml")), Wish("cc")],
        setup=["cargo fetch"],
        tests=["cargo test --workspace --offline"],
        extras=[lint.replace("clippy", "clippy --offline", 1) for lint in lints[:2]],
        is_workspace="workspace" in manifest,
    )


def java(project: Project, hints: Hints) -> Part | None:
    """Both tools fetch what runs the tests only as they run them, so setup runs them once."""
    path = next(filter(project.has, ("pom.xml", *GRADLE_FILES)), None)
    if not path:
        return None
    release = JAVA_RELEASE.search(project.text(path))
    # Maven compiles for an older Java with a newer one. Gradle wants the very one that is named.
    asked = f"{'>=' if path == 'pom.xml' else ''}{release[1]}" if release else ""
    wrapper = re.search(r"gradle-(\d{1,3})\.(\d{1,3})", project.text(f"{WRAPPER}.properties"))
    wish = Wish("java", asked, project.path_of(path))
    if wrapper and not asked and path != "pom.xml":
        since = max(each for each in JAVA_FOR_GRADLE if each <= (int(wrapper[1]), int(wrapper[2])))
        wish = Wish("java", JAVA_FOR_GRADLE[since], project.path_of(f"{WRAPPER}.properties"))
    part = Part([wish], is_workspace=True)
    if path == "pom.xml":
        part.toolchains += [Wish("maven")]
        part.setup = ["mvn -B -q test -Dmaven.test.failure.ignore"]
        part.tests = ["mvn -B --offline test"]
    else:
        tool = "sh gradlew" if project.has(f"{WRAPPER}.jar") else "gradle"
        part.toolchains += [Wish("gradle")] if tool == "gradle" else []
        part.setup = [f"{tool} testClasses", f"({tool} test || true)"]
        part.tests = [f"{tool} --offline test"]
    return part


def make(project: Project, hints: Hints) -> Part | None:
    rules = "\n".join(map(project.text, MAKEFILES))
    targets = set(re.findall(r"^([\w-]+)[ \t]*:(?!=)", rules, re.M))
    tests = [f"make {name}" for name in ("test", "check") if name in targets][:1]
    if not tests:
        return None
    extras = [f"make {name}" for name in ("build", "typecheck", "lint") if name in targets]
    compiler = [Wish("cc")] if project.has_ending(".c", ".cc", ".cpp") else []
    return Part([Wish("make"), *compiler], tests=tests, extras=extras)
