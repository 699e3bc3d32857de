"""The producer's one way to ask for a change to HQ's set-up."""

import inspect
import json
from typing import Any

from pydantic import Field, ValidationError, field_validator

from hq_core.base.errors import Refused
from hq_core.model.goals import Goal
from hq_core.records.chat.language import phrase
from hq_core.records.chat.proposals import Proposal, propose
from hq_core.rules.goals.suggestions import require_fresh
from hq_core.wiring.proposals import PROPOSALS
from workers.agents.toolbox import ProducerContext, ProducerTool
from workers.base.tool import faults_in


class Propose(ProducerTool):
    """Put a change to HQ's set-up, or work of your own idea, before the owner, whose tap makes it.
    Give a kind alone to be told its fields. why: a sentence for them."""

    kind: str = Field(description=", ".join(PROPOSALS))
    fields: dict[str, Any] = Field(default_factory=dict)
    why: str = ""

    @field_validator("fields", mode="before")
    @classmethod
    def _unquoted(cls, fields: object) -> object:
        """Models often send an object that has no schema as a string of JSON."""
        return json.loads(fields or "{}") if isinstance(fields, str) else fields or {}

    def run(self, context: ProducerContext) -> str:
        if not (kind := PROPOSALS.get(self.kind.strip().lower())):
            known = "\n".join(map(usage, PROPOSALS.values()))
            raise Refused(f"There is no kind {self.kind!r}. These are the kinds:\n{known}")
        fields = {name: value for name, value in self.fields.items() if value is not None}
        # Models put `why` in either place, and one kind has a field of that name.
        why = str(fields.pop("why", "") or self.why)
        if why and "why" in kind.own_fields():
            fields["why"], why = why, ""
        if not fields and kind.own_fields():
            return f"Nothing is proposed yet. Call again with `fields`.\n{usage(kind)}"
        proposal = _parsed(kind, fields, context.run.goal_id)
        with context.write(wake=False) as (tx, tact):
            proposal.prepare(tx, context.job.settings, tx.get_one(Goal, tact.goal_id))
            require_fresh(tx, tact, proposal)
            line = propose(tx, proposal, why and phrase(tx, "proposal-why", why=why)).line
            label = phrase(tx, proposal.button)
        context.spare_proposals += 1
        return (
            f'The owner has this, with the button "{label}": {line}\n'
            "Now decide the item itself. If this says it all, `answer` with quiet: true."
        )


def _parsed(kind: type[Proposal], fields: dict[str, Any], goal_id: int) -> Proposal:
    if unknown := sorted(fields.keys() - kind.own_fields()):
        raise Refused(f"There is no field {', '.join(unknown)}.\n{usage(kind)}")
    try:
        return kind.model_validate(fields | {"goal_id": goal_id})
    except ValidationError as invalid:
        raise Refused(f"{faults_in(invalid)}.\n{usage(kind)}") from None


def usage(kind: type[Proposal]) -> str:
    """Such as `routine(text, cron): What it does.` A `?` marks an optional field."""
    names = (name + "?" * (not kind.model_fields[name].is_required()) for name in kind.own_fields())
    return f"{kind.called}({', '.join(names)}): {' '.join((inspect.getdoc(kind) or '').split())}"
