"""One button for the parts of a request that land on several surfaces, one after another."""

from collections.abc import Sequence

from sqlalchemy import select

from hq_core.base.plain_text import one_line
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Tx
from hq_core.model.chat import Question, QuestionKind
from hq_core.model.delivery import Operation, Stage, Submission
from hq_core.model.jobs import JobKind
from hq_core.model.tasks import Task, task_name
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say
from hq_core.records.chat.questions import OPEN, QuestionData, ask, close_question
from hq_core.records.delivery.base_branches import place_of
from hq_core.records.delivery.landing_order import landing_group
from hq_core.records.delivery.operations import MergeArguments, settle
from hq_core.rules.delivery.merge_line import (
    MergeQuestion,
    evidence_of,
    offer_line,
    pending_merge,
    request_merge,
)

_KINDS = (QuestionKind.MERGE, QuestionKind.MERGE_IN_ORDER)
_ASKED = select(Question).where(OPEN, Question.kind.in_(_KINDS)).order_by(Question.id)
_HELD_BACK = (
    select(Operation)
    .where(Operation.settled_at.is_(None))
    .filter_by(kind=JobKind.MERGE, stage=Stage.ASKED)
    .order_by(Operation.id)
)


def offer_merge_in_order(tx: Tx, _: Settings) -> None:
    """The button stands while each part's own line does, so it lands only what was shown."""
    asked = tx.scalars(_ASKED).all()
    lines = {each.task_id: each for each in asked if each.kind is QuestionKind.MERGE}
    ready: dict[tuple[int, ...], list[Task]] = {}
    for line in lines.values():
        if not (data := MergeQuestion.of(line)).in_group:
            continue
        if pending_merge(tx, task := tx.get_one(Task, line.task_id)):
            continue
        if len(group := landing_group(tx, task)) == 1:
            close_question(tx, line)
            offer_line(tx, task, data.link)
        elif all(each.id in lines and not pending_merge(tx, each) for each in group):
            ready[tuple(lines[each.id].id for each in group)] = group
    for offer in asked:
        is_offer = offer.kind is QuestionKind.MERGE_IN_ORDER
        if is_offer and not ready.pop(InOrderQuestion.of(offer).lines, None):
            close_question(tx, offer)
    for named, group in ready.items():
        whole = tx.get_one(Task, group[0].parent_id)
        options = {"merge": phrase(tx, "merge")}
        ask(tx, InOrderQuestion(lines=named), _line(tx, whole, group), options, whole, holds=False)


class InOrderQuestion(QuestionData):
    kind = QuestionKind.MERGE_IN_ORDER
    lines: tuple[int, ...]

    def tap(self, tx: Tx, question: Question, key: str) -> str:
        lines = [tx.get_one(Question, each) for each in self.lines]
        if any(line.closed_at for line in lines):
            close_question(tx, question)
            return phrase(tx, "button-void")
        close_question(tx, question, key)
        merge_in_order(tx, [tx.get_one(Task, line.task_id) for line in lines])
        return phrase(tx, "merging")


def merge_in_order(tx: Tx, parts: Sequence[Task]) -> list[Operation]:
    merges: list[Operation] = []
    for part in parts:
        merges.append(request_merge(tx, part, after=merges[-1:]))
    return merges


def advance_merges_in_order(tx: Tx, _: Settings) -> None:
    """A merge joins its queue once those before it are done, and is dropped if one is not."""
    for merge in tx.scalars(_HELD_BACK).all():
        earlier = [tx.get_one(Operation, each) for each in MergeArguments.of(merge).after]
        if all(each.stage is Stage.DONE for each in earlier):
            merge.stage = Stage.WAITING
        elif failed := [
            each for each in earlier if each.settled_at and each.stage is not Stage.DONE
        ]:
            task, first = tx.get_one(Task, merge.task_id), task_name(failed[0].task_id)
            settle(tx, merge, Stage.WITHDRAWN, reason=f"{first} did not land before it")
            say(tx, phrase(tx, "merge-stopped", task=task.name, first=first), task, loud=False)


def _line(tx: Tx, whole: Task, group: Sequence[Task]) -> str:
    parts = []
    for part in group:
        evidence = evidence_of(tx, tx.get_one(Submission, part.submission_id))
        parts.append(f"{part.name} {place_of(tx, part)} · {evidence}")
    heading = phrase(tx, "merge-in-order", task=whole.name, title=one_line(whole.title, 60))
    return f"{heading} {' → '.join(parts)}"
