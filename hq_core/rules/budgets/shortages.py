"""When a budget runs out, work under it waits, and the owner is asked once."""

import math
from datetime import datetime
from decimal import Decimal

from sqlalchemy import select

from hq_core.base.settings import Settings
from hq_core.base.storage.database import Tx
from hq_core.model.budgets import Scope, Shortage
from hq_core.model.chat import Question, QuestionKind
from hq_core.model.goals import Goal
from hq_core.model.inbox import Words
from hq_core.model.sources import EventSource
from hq_core.model.tasks import CLOSED, Task, task_name
from hq_core.records.budgets.allowances import KEPT_FOR_TACTS, period_start, today, top_up
from hq_core.records.budgets.balances import Balance, balances
from hq_core.records.budgets.money import dollars
from hq_core.records.chat.language import phrase
from hq_core.records.chat.questions import QuestionData, ask, close_question
from hq_core.records.chat.time_zone import owner_time

LATEST_WORDS = 100
OFFERED_SHARE = {
    Scope.TASK: Decimal("0.5"),
    Scope.SOURCE: Decimal("0.5"),
    Scope.DAY: Decimal("0.5"),
    Scope.MONTH: Decimal("0.2"),
}
_ALL = select(Shortage).order_by(Shortage.question_id)


def can_afford(
    tx: Tx,
    goal_id: int,
    task_id: int | None,
    need: Decimal,
    *,
    on_plan: bool = False,
    source_id: int | None = None,
) -> bool:
    """Whether every budget above a run has `need` left. The widest that has not is a shortage.

    A shortage remembers the largest need, so a run that was stopped is not hired again until
    there is enough for what it really asked.
    """
    for_tact = task_id is None
    shortages = {(each.scope, each.subject_id): each for each in tx.scalars(_ALL)}
    for balance in balances(tx, goal_id, task_id, source_id=source_id):
        known = shortages.get((balance.scope, balance.subject_id))
        wanted = max(need, need_of(known, for_tact=for_tact) or need) if known else need
        if balance.binds(on_plan=on_plan) and balance.left(for_tact=for_tact) < wanted:
            shortage = known or _announce(tx, goal_id, balance, wanted)
            if for_tact:
                shortage.tacts_need = wanted
            else:
                shortage.roles_need = wanted
            if balance.scope is Scope.MONTH:
                shortage.goal_id = goal_id  # what is kept for tacts depends on the goal
            return False
    return True


def need_of(shortage: Shortage, *, for_tact: bool) -> Decimal | None:
    return shortage.tacts_need if for_tact else shortage.roles_need


def lift_shortages(tx: Tx, _: Settings | None = None) -> None:
    """The day has turned, the budget has risen, or the task is closed."""
    for shortage in tx.scalars(_ALL).all():
        task = tx.get_one(Task, shortage.subject_id) if shortage.scope is Scope.TASK else None
        balance = _balance_of(tx, shortage)
        if balance.left(for_tact=True) >= (shortage.tacts_need or 0):
            shortage.tacts_need = None
        if balance.left(for_tact=False) >= (shortage.roles_need or 0):
            shortage.roles_need = None
        question = tx.get_one(Question, shortage.question_id)
        began = period_start(shortage.scope, owner_time(tx, question.asked_at).date())
        is_over = task.state in CLOSED if task else began < period_start(shortage.scope, today(tx))
        if is_over or not (shortage.tacts_need or shortage.roles_need):
            if question.closed_at is None:
                close_question(tx, question)
            tx.delete(shortage)
        elif question.closed_at and _has_owner_written(tx, shortage, question.closed_at):
            _ask_again(tx, shortage, loud=True)


def offer_money_again(tx: Tx, goal_id: int | None = None) -> list[Question]:
    """Returns the question of each budget that holds back this goal, or any goal.

    A closed question is asked anew.
    """
    lift_shortages(tx)
    questions = []
    for shortage in tx.scalars(_ALL).all():
        if shortage.scope is Scope.MONTH or goal_id in (None, shortage.goal_id):
            if tx.get_one(Question, shortage.question_id).closed_at:
                _ask_again(tx, shortage, loud=False)
            questions.append(tx.get_one(Question, shortage.question_id))
    return questions


def _balance_of(tx: Tx, shortage: Shortage) -> Balance:
    task_id = shortage.subject_id if shortage.scope is Scope.TASK else None
    source_id = shortage.subject_id if shortage.scope is Scope.SOURCE else None
    return next(
        each
        for each in balances(tx, shortage.goal_id, task_id, source_id=source_id)
        if (each.scope, each.subject_id) == (shortage.scope, shortage.subject_id)
    )


def _has_owner_written(tx: Tx, shortage: Shortage, since: datetime) -> bool:
    """Only words under this budget count, so that one spent task does not answer every message."""
    latest = (
        select(Words.task_id, Words.at).order_by(Words.id.desc()).limit(LATEST_WORDS).subquery()
    )
    written = select(Task.id).join(latest, latest.c.task_id == Task.id).where(latest.c.at > since)
    if shortage.scope is Scope.DAY:
        written = written.where(Task.goal_id == shortage.subject_id)
    elif shortage.scope is Scope.SOURCE:
        written = written.where(Task.source_id == shortage.subject_id)
    elif shortage.scope is Scope.TASK:
        named = shortage.subject_id
        written = written.where((Task.id == named) | (Task.about_id == named))
    return tx.scalar(written.limit(1)) is not None


def _ask_again(tx: Tx, shortage: Shortage, *, loud: bool) -> None:
    need = max(shortage.roles_need or Decimal(0), shortage.tacts_need or Decimal(0))
    shortage.question_id = _ask(tx, shortage.goal_id, _balance_of(tx, shortage), need, loud=loud).id


class ShortageQuestion(QuestionData):
    kind = QuestionKind.OUT_OF_MONEY
    scope: Scope
    subject: int
    usd: Decimal

    def tap(self, tx: Tx, question: Question, key: str) -> None:
        close_question(tx, question, key)
        if key == "add":
            top_up(tx, self.scope, self.subject, self.usd)
            # If that is still too little, the next try asks again.
            if shortage := tx.get(Shortage, (self.scope, self.subject)):
                tx.delete(shortage)


def _announce(tx: Tx, goal_id: int, balance: Balance, need: Decimal) -> Shortage:
    question = _ask(tx, goal_id, balance, need, loud=True)
    shortage = Shortage(
        scope=balance.scope, subject_id=balance.subject_id, goal_id=goal_id, question_id=question.id
    )
    tx.add(shortage)
    return shortage


def _ask(tx: Tx, goal_id: int, balance: Balance, need: Decimal, *, loud: bool) -> Question:
    scope, subject_id = balance.scope, balance.subject_id
    enough = (balance.spent + 2 * need) / (1 - KEPT_FOR_TACTS) - balance.budget
    if scope not in (Scope.DAY, Scope.SOURCE):
        enough = balance.spent + balance.kept_for_tacts + 2 * need - balance.budget
    offer = Decimal(math.ceil(max(balance.budget * OFFERED_SHARE[scope], enough)))
    line = phrase(
        tx,
        f"money-out-{scope}",
        goal=tx.get_one(Goal, goal_id).name,
        task=task_name(subject_id),
        source=tx.get_one(EventSource, subject_id).name if scope is Scope.SOURCE else "",
        spent=dollars(balance.spent),
        budget=dollars(balance.budget),
    )
    options = {
        "add": phrase(tx, "money-add", usd=dollars(offer)),
        "wait": phrase(tx, "money-wait"),
    }
    data = ShortageQuestion(scope=scope, subject=subject_id, usd=offer)
    in_goal = None if balance.scope is Scope.MONTH else goal_id  # The month holds up every goal.
    return ask(tx, data, line, options, holds=False, loud=loud, goal_id=in_goal)
