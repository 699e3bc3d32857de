"""How a surface is built and checked in a sandbox, and what came of a command."""

import posixpath
import re
from pathlib import PurePosixPath

from pydantic import BaseModel, ConfigDict, field_validator

from hq_core.base.errors import Refused
from hq_core.base.host_names import parse_hosts
from hq_core.base.limits import KIB, MIB, SURFACE_COMMAND_BYTES, TEST_FILES_BYTES

SERVICE_NAMES = ("postgres", "redis")
TOOLCHAIN_NAMES = (
    "python", "uv", "node", "pnpm", "yarn", "bun", "go", "rust", "ruby", "java", "maven", "gradle",
    "php", "cc", "make",
)  # fmt: skip
TOOLCHAIN_ALIASES = {"nodejs": "node", "golang": "go", "openjdk": "java", "gcc": "cc"}
TOOLCHAIN = re.compile(r"([a-z]+?)(?:[\s@=]*v?([0-9]{1,9}(?:\.[0-9]{1,9}){0,3}))?")
VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


class Recipe(BaseModel):
    """A wrong value raises `Refused`, whose sentence can be shown as it is."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    setup: str = ""
    checks: tuple[str, ...] = ()
    shares: tuple[str, ...] = ()  # host folders, seen read-only at the same path
    env: dict[str, str] = {}
    files: dict[str, str] = {}  # path in the clone -> text; never committed
    hosts: tuple[str, ...] = ()  # named by the owner
    services: tuple[str, ...] = ()
    toolchains: tuple[str, ...] = ()  # "node 22", or "make" for any version
    tests: tuple[str, ...] = ()  # patterns as in .gitignore, beside the usual names of tests

    @field_validator("setup")
    @classmethod
    def _setup(cls, setup: str) -> str:
        return _command(setup)

    @field_validator("checks")
    @classmethod
    def _checks(cls, checks: tuple[str, ...]) -> tuple[str, ...]:
        if not all(check.strip() for check in checks):
            raise Refused("An empty check would always pass: give a command, or leave it out.")
        return tuple(map(_command, checks))

    @field_validator("shares")
    @classmethod
    def _shares(cls, shares: tuple[str, ...]) -> tuple[str, ...]:
        for share in shares:
            if not _within_size_limit(share, "A shared folder's path").startswith("/"):
                raise Refused(f"The shared folder {share!r} is not a full path: start it with /.")
        return tuple(sorted({posixpath.normpath("/" + share.lstrip("/")) for share in shares}))

    @field_validator("env")
    @classmethod
    def _env(cls, env: dict[str, str]) -> dict[str, str]:
        for name, value in env.items():
            if not VARIABLE.fullmatch(name):
                raise Refused(f"{name!r} cannot name a variable: use letters, digits and _.")
            _within_size_limit(value, f"The value of {name}")
        return env

    @field_validator("files")
    @classmethod
    def _files(cls, files: dict[str, str]) -> dict[str, str]:
        size = sum(len(_encoded(text, f"The file {path!r}")) for path, text in files.items())
        if size > TEST_FILES_BYTES:
            raise Refused(
                f"The test-only files are over {TEST_FILES_BYTES // MIB} MiB: "
                "put large ones in a shared folder."
            )
        files = {_clone_path(path): text for path, text in files.items()}
        for folder in (str(folder) for path in files for folder in PurePosixPath(path).parents):
            if folder in files:
                raise Refused(f"{folder!r} is both a test-only file and a folder: rename one.")
        return files

    @field_validator("hosts")
    @classmethod
    def _hosts(cls, hosts: tuple[str, ...]) -> tuple[str, ...]:
        return parse_hosts(hosts)

    @field_validator("services")
    @classmethod
    def _services(cls, services: tuple[str, ...]) -> tuple[str, ...]:
        for name in services:
            if name not in SERVICE_NAMES:
                raise Refused(f"There is no service {name!r}: choose {' or '.join(SERVICE_NAMES)}.")
        return tuple(dict.fromkeys(services))

    @field_validator("toolchains")
    @classmethod
    def _toolchains(cls, toolchains: tuple[str, ...]) -> tuple[str, ...]:
        versions: dict[str, str] = {}
        for given in toolchains:
            match = TOOLCHAIN.fullmatch(given.strip().lower())
            if (
                not match
                or (name := TOOLCHAIN_ALIASES.get(match[1], match[1])) not in TOOLCHAIN_NAMES
            ):
                raise Refused(
                    f"{given[:60]!r} is not a toolchain: write it as 'node 22' or 'node', "
                    f"with one of {', '.join(TOOLCHAIN_NAMES)}."
                )
            if versions.setdefault(name, match[2] or "") != (match[2] or ""):
                raise Refused(f"The toolchain {name} is named twice: keep one version.")
        return tuple(f"{name} {version}".strip() for name, version in versions.items())

    @field_validator("tests")
    @classmethod
    def _tests(cls, tests: tuple[str, ...]) -> tuple[str, ...]:
        given = (_within_size_limit(each, "A pattern of tests").strip() for each in tests)
        patterns = tuple(re.sub(r"^(!?)\./", r"\1/", each) for each in given)
        for pattern in patterns:
            from pathspec import GitIgnoreSpec

            try:
                GitIgnoreSpec.from_lines([pattern])
            except (ValueError, re.error):
                raise Refused(
                    f"{pattern!r} is not a pattern: write it as in .gitignore, "
                    "such as checks/ or *.check.js."
                ) from None
        return patterns


class Outcome(BaseModel):
    """One command as HQ itself saw it end. `output` keeps the end of a long one."""

    command: str
    exit_code: int
    output: str
    seconds: float

    @property
    def passed(self) -> bool:
        return self.exit_code == 0


def _command(text: str) -> str:
    return _within_size_limit(text, "A command").replace("\r\n", "\n").strip()


def _clone_path(path: str) -> str:
    normal = posixpath.normpath(_within_size_limit(path, "A test-only file's path"))
    if path.endswith("/") or {"", ".", "..", ".git"} & set(normal.lower().split("/")):
        raise Refused(
            f"{path!r} cannot be a test-only file: give a file's path from the top of the "
            "repository and outside .git, such as .env."
        )
    return normal


def _within_size_limit(text: str, what: str) -> str:
    if len(_encoded(text, what)) > SURFACE_COMMAND_BYTES:
        raise Refused(f"{what} is over {SURFACE_COMMAND_BYTES // KIB} KiB: put it in a file.")
    return text


def _encoded(text: str, what: str) -> bytes:
    if re.search("[\0\ud800-\udfff]", text):
        raise Refused(f"{what} is not plain text: give it as UTF-8, with no NUL character.")
    return text.encode()
