"""The producer's one way to ask for a change to HQ's set-up."""

import inspect
import json
from typing import Any

from pydantic import Field, ValidationError, field_validator

from hq_core.base.errors import Refused
from hq_core.records.chat.proposals import Proposal, propose
from hq_core.wiring.proposals import PROPOSALS
from workers.agents.toolbox import ProducerContext, ProducerTool
from workers.base.tool import faults_in


class Propose(ProducerTool):
    """Put a change to HQ's set-up before the owner, whose tap makes it. Give a kind alone to be
    told its fields."""

    kind: str = Field(description=", ".join(PROPOSALS))
    fields: dict[str, Any] = Field(default_factory=dict)

    @field_validator("fields", mode="before")
    @classmethod
    def _unquoted(cls, fields: object) -> object:
        """Models often send an object that has no schema as a string of JSON."""
        return json.loads(fields or "{}") if isinstance(fields, str) else fields or {}

    def run(self, context: ProducerContext) -> str:
        if not (kind := PROPOSALS.get(self.kind.strip().lower())):
            known = "\n".join(map(usage, PROPOSALS.values()))
            raise Refused(f"There is no kind {self.kind!r}. These are the kinds:\n{known}")
        if not self.fields and _own_fields(kind):
            return f"Nothing is proposed yet. Call again with `fields`.\n{usage(kind)}"
        proposal = self._parsed(kind, context.run.goal_id)
        with context.write(wake=False) as (tx, _):
            line = propose(tx, proposal).line
        return f"The owner has this, with a button: {line}\nNow decide the item itself."

    def _parsed(self, kind: type[Proposal], goal_id: int) -> Proposal:
        if unknown := sorted(self.fields.keys() - _own_fields(kind)):
            raise Refused(f"There is no field {', '.join(unknown)}.\n{usage(kind)}")
        given = {name: value for name, value in self.fields.items() if value is not None}
        try:
            return kind.model_validate(given | {"goal_id": goal_id})
        except ValidationError as invalid:
            raise Refused(f"{faults_in(invalid)}.\n{usage(kind)}") from None


def usage(kind: type[Proposal]) -> str:
    """Such as `routine(text, cron): What it does.` A `?` marks an optional field."""
    names = (name + "?" * (not kind.model_fields[name].is_required()) for name in _own_fields(kind))
    return f"{kind.called}({', '.join(names)}): {' '.join((inspect.getdoc(kind) or '').split())}"


def _own_fields(kind: type[Proposal]) -> list[str]:
    return [name for name in kind.model_fields if name not in Proposal.model_fields]
