"""The toolchains that HQ can fetch: how to find each on a host, and on conda-forge."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from workers.sandbox.box import HOME


@dataclass(frozen=True)
class Kind:
    package: str  # on conda-forge
    probe: str  # prints the host's version first, and fails if a needed part is missing
    series: int = 0  # how many leading numbers of a version tell what it is compatible with
    usual: str = ""  # the series to take where a project allows many, as the newest lacks libraries
    companions: tuple[str, ...] = ()
    runs_on: str = ""  # It is fetched without a runtime of its own, which would hide this one.
    env: Mapping[str, str] = field(default_factory=dict)  # when fetched; `{}` is its folder


COMPILERS = ("gcc", "gxx", "binutils")
KINDS = {
    # Debian's Python comes without ensurepip, and then cannot make a venv.
    "python": Kind(
        "python", "python3 -c 'import ensurepip' && python3 -V", 2, "3.13", companions=("pip",)
    ),
    "uv": Kind("uv", "uv --version"),
    "node": Kind("nodejs", "command -v npm >/dev/null && node -v", 1, "24"),
    "pnpm": Kind("pnpm", "pnpm -v", 1, "10", runs_on="node"),
    "yarn": Kind("yarn", "yarn -v", 1, runs_on="node"),
    "bun": Kind("bun", "bun -v", 1),
    "go": Kind("go-nocgo", "go version", 2, env={"GOTOOLCHAIN": "local"}),
    "rust": Kind("rust", "cargo -V >/dev/null && rustc -V", 2),
    # This Ruby builds gems only with the compiler that built it.
    "ruby": Kind(
        "ruby",
        "command -v bundle >/dev/null && ruby -v",
        2,
        "3.4",
        companions=(*COMPILERS, "make"),
        env={"GEM_HOME": f"{HOME}/.local"},
    ),
    "java": Kind(
        "openjdk",
        "javac -version 2>&1 | sed 's/ 1\\./ /'",
        1,
        "21",
        env={"JAVA_HOME": "{}/lib/jvm"},
    ),
    "maven": Kind("maven", "mvn -B -v", runs_on="java"),
    "gradle": Kind("gradle", "gradle -v", 1, runs_on="java"),
    "php": Kind("php", "php -v", 2, companions=("curl", "unzip")),
    "cc": Kind("gcc", "command -v c++ >/dev/null && cc -dumpversion", companions=COMPILERS[1:]),
    "make": Kind("make", "make -v"),
}


def numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split("."))) if version else ()


def is_within(version: str, wanted: str) -> bool:
    """22.3.0 is within 22.3, 22, and no version at all."""
    return numbers(version)[: len(numbers(wanted))] == numbers(wanted)
