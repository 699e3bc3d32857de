"""The report on roles or skills that come several at once, where a bad one keeps no other out."""

from dataclasses import dataclass, field

from hq_core.base.errors import Refused


@dataclass
class Added:
    lines: dict[str, str] = field(default_factory=dict)  # what became of each, by its name
    faults: list[str] = field(default_factory=list)

    def require_some(self) -> None:
        if not self.lines:
            raise Refused("\n".join(self.faults))

    @property
    def not_added(self) -> list[str]:
        return [f"Not added: {fault}" for fault in self.faults]

    def __str__(self) -> str:
        return "\n".join([*self.lines.values(), *self.not_added])
