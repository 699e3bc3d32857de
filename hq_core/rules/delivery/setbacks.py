"""Accepted work that cannot land goes back to its role. The third time, the owner is asked."""

from collections.abc import Sequence
from dataclasses import dataclass

from hq_core.base.plain_text import one_line
from hq_core.base.storage.database import Tx
from hq_core.base.texts import render
from hq_core.model.actors import HQ, OWNER
from hq_core.model.chat import Question, QuestionKind
from hq_core.model.delivery import Operation, Stage
from hq_core.model.tasks import CommentKind, Task
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say
from hq_core.records.chat.questions import AllowingQuestion, ask, close_question
from hq_core.records.delivery.merge_records import landed_by_hq
from hq_core.records.delivery.operations import settle, withdraw_operations
from hq_core.records.delivery.recipe import Outcome
from hq_core.records.tasks.records import add_comment, history_of, record
from hq_core.records.tasks.transitions import Move, move
from hq_core.rules.delivery.rework_turns import CONFLICTED, wait_for_turn
from hq_core.rules.tasks.close import cancel

FAILED_LANDINGS = 3
NO_SECRET = "no secret"
FAILED, GO_ON = "could not land", "asked for another landing"


@dataclass(frozen=True)
class Secret:
    """Where a secret is, and never the secret itself."""

    kind: str
    path: str
    line: int
    digest: str


@dataclass(frozen=True)
class Setback:
    cause: str  # a variant of the phrase `setback`
    reason: str
    text: str  # for the role
    secrets: Sequence[Secret] = ()
    commits: Sequence[str] = ()  # of the base, with which the work conflicts


def conflict_setback(paths: Sequence[str], commits: Sequence[str] = ()) -> Setback:
    text = render("notices/sent_back.md", conflicts=paths, failed=())
    return Setback("conflict", "it conflicts with the base", text, commits=commits)


def failed_checks_setback(outcomes: Sequence[Outcome]) -> Setback:
    text = render("notices/sent_back.md", conflicts=(), failed=outcomes)
    return Setback("check", "a check fails on the moved base", text)


def clash_setback(paths: Sequence[str]) -> Setback:
    text = render("notices/branch_conflict.md", conflicts=paths)
    return Setback("clash", "it conflicts with a person's commits on its branch", text)


def secret_setback(secrets: Sequence[Secret]) -> Setback:
    text = render("notices/secrets_found.md", secrets=secrets)
    return Setback("secret", f"{secrets[0].path} holds a secret", text, secrets)


def send_back(tx: Tx, operation: Operation, setback: Setback) -> None:
    settle(tx, operation, Stage.FAILED, reason=setback.reason)
    rework(tx, tx.get_one(Task, operation.task_id), setback)


def rework(tx: Tx, task: Task, setback: Setback) -> None:
    """Reopens the task for its role.

    That costs no round, and a conflict with HQ's own landing does not count as a failure.
    """
    withdraw_operations(tx, task)
    if not (own_landings := _new_own_landings(tx, task, setback.commits)):
        record(tx, task, HQ, FAILED, setback.reason)
    move(tx, task, Move.REWORK, HQ, setback.reason)
    add_comment(tx, task, HQ, CommentKind.RETURN, setback.text)
    places = dict.fromkeys(f"{each.path}:{each.line}" for each in setback.secrets)
    why = phrase(tx, "setback", cause=setback.cause, places=", ".join(places))
    ahead = ""
    if setback.cause == "conflict":
        record(tx, task, HQ, CONFLICTED, " ".join(own_landings))
        ahead = ", ".join(each.name for each in wait_for_turn(tx, task))
    if own_landings or _failed_landings(tx, task) < FAILED_LANDINGS:
        key = "reworked-after" if ahead else "being-reworked"
        say(tx, phrase(tx, key, task=task.name, why=why, others=ahead), task, loud=False)
        return
    options = {"again": phrase(tx, "try-again"), "cancel": phrase(tx, "cancel-task")}
    if setback.secrets:
        options[NO_SECRET] = phrase(tx, "no-secret")
    line = phrase(tx, "three-landings", task=task.name, title=one_line(task.title, 80), why=why)
    ask(tx, FailedLandingsQuestion(allows=[s.digest for s in setback.secrets]), line, options, task)


class FailedLandingsQuestion(AllowingQuestion):
    kind = QuestionKind.FAILED_LANDINGS

    def tap(self, tx: Tx, question: Question, key: str) -> None:
        task = tx.get_one(Task, question.task_id)
        close_question(tx, question, key)
        if key == "cancel":
            cancel(tx, task, OWNER, "after three failed landings")
            return
        record(tx, task, OWNER, GO_ON)
        if key == NO_SECRET:
            answer = "What the scan found is no secret. Submit as it is."
            add_comment(tx, task, OWNER, CommentKind.ANSWER, answer)


def harmless_secrets(tx: Tx, task: Task) -> set[str]:
    return FailedLandingsQuestion.allowed(tx, task, NO_SECRET)


def _new_own_landings(tx: Tx, task: Task, commits: Sequence[str]) -> list[str]:
    """HQ's own landings that have not yet excused a conflict.

    Each excuses only one, so a role that never resolves it does not go round for ever.
    """
    met = (event.detail.split() for event in history_of(tx, task) if event.what == CONFLICTED)
    return sorted(landed_by_hq(tx, task.surface_id, commits).difference(*met))


def _failed_landings(tx: Tx, task: Task) -> int:
    count = 0
    for event in history_of(tx, task):
        fresh_start = event.what in (GO_ON, Move.MERGE.value.what)
        count = 0 if fresh_start else count + (event.what == FAILED)
    return count
