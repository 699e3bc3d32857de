"""The line means: checks are green on the forge too, remarks are dealt with, and it may merge."""

from dataclasses import dataclass
from datetime import timedelta

from hq_core.base.storage.database import Tx
from hq_core.model.forges import Hosting, PullRequest
from hq_core.model.tasks import Task
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say
from hq_core.records.forges.pulls import mark_seen
from hq_core.records.forges.types import PullState, Stance, Verdict
from hq_core.rules.delivery.merge_line import offer_line, withdraw_line
from hq_core.rules.forges.feedback import has_undecided_feedback

# How long a first check may take to appear, where HQ has and has not seen CI before.
CI_GRACE, NO_CI_GRACE = timedelta(minutes=5), timedelta(seconds=30)
MERGEABILITY_WAIT = timedelta(minutes=2)
PATIENCE = timedelta(hours=2)


@dataclass(frozen=True)
class Obstacle:
    cause: str  # a variant of the phrase `obstacle`
    names: str = ""
    will_pass: bool = False  # with nobody's help

    def told(self, tx: Tx) -> str:
        return phrase(tx, "obstacle", cause=self.cause, names=self.names)


def objectors(on_forge: PullState) -> list[str]:
    """A request for changes stands until its author approves, or it is dismissed."""
    stances = {
        review.author: review.stance
        for review in on_forge.reviews
        if on_forge.has_a_say[review.key] and review.stance is not Stance.COMMENTS
    }
    return [author for author, stance in stances.items() if stance is Stance.OBJECTS]


def obstacle_to(tx: Tx, pull: PullRequest, on_forge: PullState, base: str) -> Obstacle | None:
    hosting, age = tx.get_one(Hosting, pull.surface_id), tx.now - pull.head_at
    hosting.has_ci = hosting.has_ci or bool(on_forge.checks)
    failed, running = (
        ", ".join(check.name for check in on_forge.checks if check.verdict is verdict)
        for verdict in (Verdict.FAILED, Verdict.RUNNING)
    )
    if has_undecided_feedback(tx, tx.get_one(Task, pull.task_id)) and not pull.undoes:
        return Obstacle("remarks")
    if failed:
        return Obstacle("failed", failed)
    if who := objectors(on_forge):
        return Obstacle("objection", ", ".join(who))
    if on_forge.pull.base != base:
        return Obstacle("retargeted", on_forge.pull.base)
    if on_forge.pull.is_draft:
        return Obstacle("draft")
    if running:
        return Obstacle("running", running, will_pass=True)
    is_early = not on_forge.checks and age < (CI_GRACE if hosting.has_ci else NO_CI_GRACE)
    is_unweighed = not on_forge.pull.is_weighed and age < MERGEABILITY_WAIT
    if is_early or is_unweighed or on_forge.pull.head != pull.head:
        return Obstacle("early", will_pass=True)
    if on_forge.pull.is_blocked:  # An admin's token could merge past the rule.
        # The pull request is read before its checks, which may have ended in between.
        if mark_seen(pull, f"blocked {pull.head}"):
            return Obstacle("early", will_pass=True)
        return Obstacle("protected")
    return None


def offer_or_withhold(tx: Tx, pull: PullRequest, obstacle: Obstacle | None) -> None:
    """What nobody in HQ can clear is told to the owner, once."""
    task = tx.get_one(Task, pull.task_id)
    if obstacle is None:
        offer_line(tx, task, pull.url)
        return
    if obstacle.will_pass and tx.now - pull.head_at < PATIENCE:
        return  # a line that is up stays: a tap waits for the checks
    if not obstacle.will_pass:
        withdraw_line(tx, task)
    if obstacle.cause != "remarks" and mark_seen(pull, f"told {pull.head} {obstacle.cause}"):
        line = phrase(tx, "waits-there", task=task.name, why=obstacle.told(tx), link=pull.url)
        # Under protection this comes in place of the line, and only people can help.
        say(tx, line, task, loud=obstacle.cause == "protected")
