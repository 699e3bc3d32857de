"""The version of a toolchain that a project asks for, in any of the ways it may be written."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from packaging.specifiers import InvalidSpecifier, SpecifierSet

NUMBER = r"[0-9]{1,9}(?:\.[0-9]{1,9}){0,3}"
PIN = re.compile(rf"(?:v|==?)?\s*({NUMBER})(?:\.[x*])*")
BOUND = re.compile(rf"(\^|~[>=]?|[<>]=?|[!=]?=|)\s*v?({NUMBER})((?:\.[x*])*)[\s,]*")
ANY = ("", "*", "x", "latest", "stable", "system", "node", "current", "default", "lts", "lts/*")


@dataclass(frozen=True)
class Wish:
    name: str
    text: str = ""  # 22.3.0, 22, >=3.9,<4 or ^20 || ^22
    source: str = ""  # the file that says so
    tested: tuple[str, ...] = ()  # by its CI, and so taken first

    def __str__(self) -> str:
        return f"{self.name} {self.text}".strip()

    @property
    def pin(self) -> str:
        """The version, if just one is named."""
        return match[1] if (match := PIN.fullmatch(self.text)) else ""

    @property
    def is_understood(self) -> bool:
        return self.text in ANY or bool(self._ranges())

    def allows(self, version: str) -> bool:
        ranges = self._ranges()
        return not ranges or any(version in each for each in ranges)

    def _ranges(self) -> list[SpecifierSet]:
        ranges = []
        for choice in re.split(r"\|+", self.text):
            choice = re.sub(r"^(\S+) - (\S+)$", r">=\1 <=\2", choice.strip())
            if not choice or BOUND.sub("", choice):
                return []
            try:
                ranges.append(SpecifierSet(",".join(map(_as_python, BOUND.finditer(choice)))))
            except InvalidSpecifier:
                return []
        return ranges


def as_asked(wishes: Iterable[Wish]) -> dict[str, str]:
    """What a surface keeps of them, to notice a change."""
    return {wish.name: wish.text for wish in wishes}


def _as_python(bound: re.Match[str]) -> str:
    """Writes one bound of npm, Poetry, Composer or Bundler as Python's packaging does."""
    sign, version, wildcard = bound.groups()
    parts = version.split(".")
    match sign:
        case "" | "=" | "==":
            return f"=={version}.*"
        case "!=":
            return f"!={version}{'.*' if wildcard else ''}"
        case "^" | "~":
            kept = 2 if sign == "~" or parts[0] == "0" else 1
            return f">={version},=={'.'.join(parts[:kept])}.*"
        case "~>" | "~=":
            return f">={version},=={'.'.join(parts[:-1] or parts)}.*"
        case "<=" if len(parts) < 3:
            return f"<{version}.99999"
    return sign + version
