"""A proposal that a job makes, as it needs the network or the settings that only workers have."""

import hashlib
from contextlib import suppress

from hq_core.base.errors import Refused
from hq_core.base.storage.database import Tx
from hq_core.base.storage.named_secrets import is_kept, setting_of
from hq_core.model.chat import Question
from hq_core.model.goals import Goal
from hq_core.model.jobs import JobKind
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say
from hq_core.records.chat.proposals import NO, YES, Proposal, propose
from hq_core.records.chat.secret_requests import request_secret
from hq_core.records.jobs.leases import add_job


def secret_for(kind: str, *facts: str) -> str:
    """A secret's name that no agent picks, so none can have a kept one sent to another server."""
    return f"{kind}_{hashlib.sha256(repr(facts).encode()).hexdigest()[:10]}".upper()


class WorkersProposal(Proposal):
    """The tap starts a job, in which workers/jobs/proposal.py makes the change."""

    may_go_stale = True
    filled_by_hq = ("goal_id", "on_workers")
    # The secrets that workers have from their own settings, which the bot cannot see.
    on_workers: tuple[str, ...] = ()

    def secrets(self) -> list[str]:
        """The names of the secrets that it needs. The tap asks for those that are missing."""
        return []

    def make(self, tx: Tx, goal: Goal) -> None:
        """`tap` starts the job, as the job is known by the question."""

    def tap(self, tx: Tx, question: Question, key: str) -> None:
        """A secret's arrival taps the question once more."""
        if key != NO and (missing := self.missing_secrets(tx)):
            request_secret(tx, setting_of(missing[0]), missing[0], question)
            return
        super().tap(tx, question, NO if key == NO else YES)
        if question.answer == YES:
            add_job(tx, JobKind.PROPOSAL, question.id, f"make the proposed {self.called}")

    def missing_secrets(self, tx: Tx) -> list[str]:
        names = (name for name in self.secrets() if name not in self.on_workers)
        return [name for name in names if not is_kept(tx, setting_of(name))]

    def failed(self, tx: Tx, cause: str) -> None:
        """The button comes back with the cause, unless the change is no longer possible."""
        line = phrase(tx, "proposal-failed", reason=cause)
        if names := self.secrets():
            line += "\n" + phrase(tx, "proposal-change-secret", name=names[0])
        with suppress(Refused), tx.begin_nested():
            propose(tx, self, f"{line}\n")
            return
        say(tx, line, goal_id=self.goal_id)
