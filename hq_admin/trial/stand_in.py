"""What the owner would do in a stage: write the request, pay, answer, and tap Merge."""

from decimal import Decimal

from sqlalchemy import func, select

from hq_admin.trial.record import Case, Verdict
from hq_core.base.errors import Unavailable
from hq_core.base.plain_text import one_line
from hq_core.base.storage import preferences
from hq_core.base.storage.database import Tx
from hq_core.base.texts import render
from hq_core.model.budgets import Entry, Scope, Shortage, Trouble, Unhirable
from hq_core.model.chat import Message, Question, QuestionKind
from hq_core.model.goals import Goal
from hq_core.model.jobs import JobKind, Queue
from hq_core.model.tasks import CLOSED, State, Task
from hq_core.model.team import Run
from hq_core.records.budgets import allowances
from hq_core.records.budgets.money import ZERO
from hq_core.records.chat.questions import FROM_AGENTS, OPEN
from hq_core.records.goals.find_goal import FIRST_GOAL
from hq_core.records.inbox.words import file_words
from hq_core.records.jobs.hosts import is_short_of_disk
from hq_core.rules.budgets.fallback import DOWN_AFTER
from hq_core.rules.inbox.destination import TYPED_ANSWERS
from hq_core.wiring.buttons import choose

ANSWERS = 3


def begin(tx: Tx, case: Case) -> None:
    if tx.scalar(select(Task.id).limit(1)) is None:
        preferences.ONLY_TRUSTED_COMMIT.set(tx, case.parent)
        file_words(tx, FIRST_GOAL, case.message)


def fund(tx: Tx, usd: Decimal) -> None:
    """`usd` is for the whole case. It is a top-up, so that a new month brings no more."""
    goal, month = tx.get_one(Goal, FIRST_GOAL), allowances.today(tx).replace(day=1)
    earlier = tx.scalar(select(func.sum(Entry.usd)).where(Entry.day < month)) or ZERO
    allowances.set_monthly_budget(tx, ZERO)
    allowances.top_up(tx, Scope.MONTH, allowances.INSTALLATION, max(ZERO, usd - earlier))
    allowances.set_daily_budget(tx, goal, usd)
    allowances.set_task_budget_default(tx, goal, usd)


def spending(tx: Tx) -> dict[str, Decimal]:
    """By model. A request that is under way, or was cut off, counts at its worst case."""
    by_model = select(Run.model, func.sum(Entry.usd)).join_from(Entry, Run).group_by(Run.model)
    return dict(tx.execute(by_model).all())


def is_past(tx: Tx, usd: Decimal) -> bool:
    """A plan's requests count against no month, so only this stops them."""
    return (tx.scalar(select(func.sum(Run.usd))) or ZERO) > usd


def rounds(tx: Tx) -> int:
    return 1 + int(tx.scalar(select(func.sum(Task.round))) or 0)


def questions_asked(tx: Tx) -> int:
    return tx.scalar(select(func.count()).where(Question.kind.in_(FROM_AGENTS))) or 0


def next_question(tx: Tx) -> Question | None:
    """Only a merge is granted. A waiver, a host or another round would flatter the figures."""
    kinds = [QuestionKind.MERGE, *(FROM_AGENTS if questions_asked(tx) <= ANSWERS else ())]
    return tx.scalar(select(Question).where(OPEN, Question.kind.in_(kinds)).limit(1))


def respond(tx: Tx, question: Question) -> None:
    if question.kind is QuestionKind.MERGE:
        choose(tx, question, JobKind.MERGE)
    else:
        TYPED_ANSWERS[question.kind](tx, question, render("trial_answer.md"))


def require_no_outage(tx: Tx) -> None:
    """What is no fault of the team's stops the trial, and gives no verdict."""
    for trouble in tx.scalars(select(Trouble)):
        if trouble.stopped or (trouble.until or tx.now) - trouble.since > 5 * DOWN_AFTER:
            said = one_line(trouble.message or trouble.kind)
            raise Unavailable(f"The provider {trouble.provider} fails ({said}).")
    if is_short_of_disk(tx, Queue.INCARNATIONS):
        raise Unavailable("The disk is nearly full: free some space.")
    if tx.scalar(select(Unhirable.why).where(Unhirable.why != "provider").limit(1)):
        raise Unavailable(last_said(tx))


def is_pausing(tx: Tx) -> bool:
    """Whether work that stands still will go on by itself."""
    retry = select(Task.id).where(Task.state.not_in(CLOSED), Task.not_before > tx.now)
    cooling = select(Trouble.provider).where(Trouble.until > tx.now)
    return bool(tx.scalar(retry.limit(1)) or tx.scalar(cooling.limit(1)))


def why_unfinished(tx: Tx) -> tuple[Verdict, str] | None:
    """For a stage at rest. None if nothing is left to do."""
    if not tx.scalar(select(Task.id).where(Task.state.not_in((*CLOSED, State.BACKLOG))).limit(1)):
        return None
    if tx.scalar(select(Shortage.scope).limit(1)):
        return Verdict.OUT_OF_MONEY, ""
    waiting = select(Question.line).where(OPEN, Question.holds).order_by(Question.id.desc())
    return Verdict.UNFINISHED, one_line(tx.scalar(waiting.limit(1)) or last_said(tx))


def last_said(tx: Tx) -> str:
    return one_line(tx.scalar(select(Message.text).order_by(Message.id.desc()).limit(1)) or "")
