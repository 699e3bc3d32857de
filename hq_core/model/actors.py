"""Who acts."""

from dataclasses import dataclass
from enum import StrEnum


class Who(StrEnum):
    OWNER = "owner"
    PRODUCER = "producer"
    ROLE = "role"
    HQ = "hq"


@dataclass(frozen=True)
class Actor:
    who: Who
    name: str


OWNER = Actor(Who.OWNER, "owner")
HQ = Actor(Who.HQ, "hq")
