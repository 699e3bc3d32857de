"""Every change of a task's state, and who may make it."""

from dataclasses import dataclass
from enum import Enum

from hq_core.base.errors import Refused
from hq_core.base.storage.database import Tx
from hq_core.model.actors import HQ, Actor, Who
from hq_core.model.chat import QuestionKind
from hq_core.model.tasks import CLOSED, State, Task
from hq_core.records.chat.questions import FROM_AGENTS, close_question, questions_on_work
from hq_core.records.tasks.graph import recount_dependents, release_rework_waiters
from hq_core.records.tasks.records import record

UNCLOSED = frozenset(State) - set(CLOSED)


@dataclass(frozen=True)
class Rule:
    what: str
    sources: frozenset[State] | set[State]
    target: State
    by: set[Who]


class Move(Enum):
    SPECIFY = Rule("specified", {State.INBOX, State.BACKLOG}, State.OPEN, {Who.PRODUCER})
    SPLIT = Rule("split", {State.INBOX, State.BACKLOG}, State.OPEN, {Who.PRODUCER})
    ANSWER = Rule("answered", {State.INBOX}, State.DONE, {Who.PRODUCER})
    CARRY_OUT = Rule("carried out", {State.INBOX}, State.DONE, {Who.HQ})
    FOLD = Rule("folded", {State.INBOX, State.BACKLOG, State.OPEN}, State.DONE, {Who.PRODUCER})
    DEFER = Rule("deferred", {State.INBOX, State.OPEN}, State.BACKLOG, {Who.PRODUCER})
    RECALL = Rule("recalled", {State.BACKLOG}, State.INBOX, {Who.HQ, Who.OWNER})
    GATHER = Rule("gathered", {State.OPEN}, State.REVIEW, {Who.HQ})
    WAIT_AGAIN = Rule("waiting for a part again", {State.REVIEW}, State.OPEN, {Who.HQ})
    HIRE = Rule("hired", {State.OPEN}, State.WORKING, {Who.HQ})
    TAKE = Rule("taken", {State.OPEN, State.REVIEW, State.ACCEPTED}, State.WORKING, {Who.OWNER})
    SUBMIT = Rule("submitted", {State.WORKING}, State.REVIEW, {Who.ROLE, Who.OWNER})
    LET_GO = Rule("let go", {State.WORKING}, State.OPEN, {Who.ROLE, Who.HQ, Who.OWNER})
    ACCEPT = Rule("accepted", {State.REVIEW}, State.ACCEPTED, {Who.PRODUCER})
    DELIVER = Rule("delivered", {State.REVIEW}, State.DONE, {Who.PRODUCER})
    # Once the returns are used up, the owner may overrule the producer.
    TAKE_AS_IS = Rule("taken as it is", {State.REVIEW}, State.ACCEPTED, {Who.OWNER})
    KEEP_AS_IS = Rule("kept as it is", {State.REVIEW}, State.DONE, {Who.OWNER})
    RETURN = Rule("returned", {State.REVIEW}, State.OPEN, {Who.PRODUCER, Who.OWNER})
    MERGE = Rule("merged", {State.ACCEPTED}, State.DONE, {Who.HQ})
    REWORK = Rule("sent back", {State.ACCEPTED}, State.OPEN, {Who.HQ, Who.PRODUCER})
    RECONSIDER = Rule("reconsidered", {State.ACCEPTED}, State.REVIEW, {Who.HQ, Who.OWNER})
    REOPEN = Rule("reopened", {State.DONE}, State.OPEN, {Who.HQ, Who.PRODUCER})
    # A review is HQ's own errand: its findings go to the producer, and need no acceptance.
    COMMISSION = Rule("commissioned", {State.INBOX}, State.OPEN, {Who.HQ})
    REPORT = Rule("reported", {State.WORKING}, State.DONE, {Who.HQ})
    CANCEL = Rule("cancelled", UNCLOSED, State.CANCELLED, {Who.PRODUCER, Who.OWNER, Who.HQ})
    # A task whose work is in the base is never shown as cancelled.
    CANCEL_FOLLOW_UP = Rule("follow-up cancelled", UNCLOSED, State.DONE, CANCEL.by)
    MERGE_ANYWAY = Rule("merged after all", {State.CANCELLED}, State.DONE, {Who.HQ})


RUN_MOVES = (Move.HIRE, Move.LET_GO, Move.SUBMIT)

WAITED_FOR_IN_A_RUN = (QuestionKind.SITE, QuestionKind.MCP_CALL)


def move(
    tx: Tx, task: Task, how: Move, actor: Actor, detail: str = "", controller: str | None = None
) -> None:
    rule = how.value
    if actor.who not in rule.by:
        raise Refused(f"{task.name} cannot be {rule.what} by the {actor.who}.")
    if task.state not in rule.sources:
        allowed = " or ".join(state for state in State if state in rule.sources)
        raise Refused(f"{task.name} is in {task.state}: only a task in {allowed} is {rule.what}.")
    ends = (task.state, rule.target)
    frees_or_blocks = State.DONE in ends or (State.ACCEPTED in ends and task.parent_id)
    task.state, task.controller, task.moved_at = rule.target, controller, tx.now
    if how not in (Move.HIRE, Move.LET_GO):
        task.failures, task.rebirths, task.not_before = 0, 0, None
    record(tx, task, actor, rule.what, detail, rule.target)
    # A button belongs to the state in which it was offered, but a question outlasts a run.
    for question in questions_on_work(tx, task):
        frees_worker = how is Move.LET_GO and question.kind in WAITED_FOR_IN_A_RUN
        if not (frees_worker or (how in RUN_MOVES and question.kind in FROM_AGENTS)):
            close_question(tx, question)
    if rule.target in (*CLOSED, State.BACKLOG) and task.submission_id:
        release_rework_waiters(tx, task)
    if how is Move.REOPEN and task.branch is None:
        task.snapshot_id = None  # a cancelled follow-up's run may have left one as it ended
    if frees_or_blocks:
        recount_dependents(tx, task)
    if how is Move.REOPEN and task.parent_id:
        whole = tx.get_one(Task, task.parent_id)
        if whole.state is State.REVIEW and whole.role is None:
            move(tx, whole, Move.WAIT_AGAIN, HQ, task.name)
