"""How one folder of one language is set up and checked."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from workers.projects.wishes import Wish

# Options and paths, with nothing that a shell would expand or that only CI defines.
ARGUMENTS = r"( [\w./=:,-]+)*"
SERVICE_CLIENTS = {
    "postgres": {
        "pg", "postgres", "pg-promise", "psycopg", "psycopg2", "psycopg2-binary", "asyncpg",
    },
    "redis": {"redis", "ioredis"},
}  # fmt: skip


@dataclass
class Part:
    toolchains: list[Wish]
    setup: list[str] = field(default_factory=list)
    tests: list[str] = field(default_factory=list)
    extras: list[str] = field(default_factory=list)  # build, types and lint: kept if they pass
    services: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
    is_workspace: bool = False  # Its commands cover the same language's folders below it.


def services_for(packages: Iterable[str]) -> list[str]:
    names = set(packages)
    return [service for service, clients in SERVICE_CLIENTS.items() if clients & names]
