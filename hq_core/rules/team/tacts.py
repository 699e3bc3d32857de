"""When a tact starts, what it is handed, and what it may decide."""

from collections.abc import Sequence
from itertools import accumulate

from sqlalchemy import bindparam, case, exists, func, select

from hq_core.base.errors import Refused
from hq_core.base.limits import TITLE_CHARACTERS
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Tx
from hq_core.model.actors import OWNER
from hq_core.model.delivery import Submission
from hq_core.model.goals import Goal
from hq_core.model.tasks import Origin, State, Task
from hq_core.model.team import PRODUCER, Run, RunState, Seen
from hq_core.records.chat.questions import WAITS_FOR_OWNER
from hq_core.records.delivery.proof import AWAITS_PROOF
from hq_core.records.delivery.review_files import AWAITS_PREVIEW
from hq_core.records.goals.outlooks import is_outlook
from hq_core.records.inbox.words import ATTACHED, words_of
from hq_core.records.jobs.endings import Cause, Ending
from hq_core.records.tasks.graph import lineage_of
from hq_core.records.tasks.records import comments_of, find_task
from hq_core.records.tasks.retries import IS_DUE, count_failure
from hq_core.records.team.reviews import AWAITS_FINDINGS
from hq_core.records.team.roles import find_role
from hq_core.records.team.runs import LIVE, add_run, end_run
from hq_core.rules.budgets.admission import may_start
from hq_core.rules.budgets.fallback import model_to_start
from hq_core.rules.steering.packets import seal_remarks_of
from hq_core.rules.team.confinement import confine, require_in_reach, source_behind

# A batch holds this many short messages. Anything else can be long, and takes more places.
BATCH = 48
PLACES_OF_A_LONG_ITEM = 6
UNDECIDED = (State.INBOX, State.REVIEW)
LEFT_UNDECIDED = Ending(Cause.FAILED, "the producer left it undecided")

_UNCHECKED = exists().where(Submission.id == Task.submission_id, Submission.checked_at.is_(None))
_IS_UNPROVEN = (Task.state == State.REVIEW) & AWAITS_PROOF
# A blocker holds back the verdict on work, but not the decision on an item in the inbox.
_IS_BLOCKED = (Task.state == State.REVIEW) & (Task.unmet > 0)
NEEDS_DECISION = (
    Task.state.in_(UNDECIDED)
    & ~_UNCHECKED
    & ~AWAITS_PREVIEW
    & ~AWAITS_FINDINGS
    & ~_IS_UNPROVEN
    & ~_IS_BLOCKED
    & IS_DUE
)
_WANTING_A_TACT = select(Goal).where(
    ~Goal.paused,
    ~exists().where(Run.goal_id == Goal.id, Run.task_id.is_(None), LIVE),
    exists().where(Task.goal_id == Goal.id, NEEDS_DECISION),
)
# The source whose tact decides an item, and pays for it. The owner's own words have none.
_PAYER = case(
    ((Task.origin == Origin.OWNER) & (Task.state == State.INBOX), None), else_=Task.source_id
)
_HAS_OWN_ITEM = select(
    exists().where(Task.goal_id == bindparam("goal"), NEEDS_DECISION, _PAYER.is_(None))
)
_PAYERS = (
    select(_PAYER)
    .where(Task.goal_id == bindparam("goal"), NEEDS_DECISION)
    .group_by(_PAYER)
    .order_by(func.min(Task.id))
)
_UNDECIDED = (
    select(Task)
    .join(Seen, Seen.task_id == Task.id)
    .where(Seen.run_id == bindparam("run"), Seen.owed, NEEDS_DECISION)
    .where(Seen.state == Task.state, Seen.revision == Task.revision)
    .order_by(Task.id)
)


def start_tacts(tx: Tx, settings: Settings) -> None:
    """Each source's events have tacts of their own, which come after any other."""
    for goal in tx.scalars(_WANTING_A_TACT, tx.at).all():
        role = find_role(tx, goal.id, PRODUCER)
        model = model_to_start(tx, role, settings)
        values = {"goal": goal.id, **tx.at}
        has_own = tx.scalar(_HAS_OWN_ITEM, values)
        for source_id in [None] if has_own else tx.scalars(_PAYERS, values).all():
            if may_start(tx, goal, role, model, None, settings, source_id):
                add_run(tx, goal.id, role, model, goal.name).source_id = source_id
                break


def assign_batch(tx: Tx, tact: Run) -> list[Task]:
    """An item that has failed before comes alone, so that it cannot fail the others again.

    So do an outlook and the owner's words about an event's work, whose tacts have fewer tools.
    """

    def comes_alone(task: Task) -> bool:
        reads_event = not tact.source_id and source_behind(tx, task)
        return bool(task.failures or reads_event or is_outlook(tx, task))

    waiting = select(Task).where(Task.goal_id == tact.goal_id, NEEDS_DECISION)
    waiting = waiting.where(_PAYER.is_not_distinct_from(tact.source_id))
    first = tx.scalars(waiting.order_by(Task.priority, Task.id).limit(BATCH), tx.at).all()
    fresh = [task for task in first if not comes_alone(task)]
    taken = accumulate(map(_places, fresh))
    batch = [task for task, places in zip(fresh, taken, strict=True) if places <= BATCH]
    if first and comes_alone(first[0]):
        batch = [_last_reply_to(first[0], first)]
    if batch and (source_id := source_behind(tx, batch[0])):
        confine(tx, tact, source_id, batch)
    for task in batch:
        tx.add(
            Seen(
                run_id=tact.id, task_id=task.id, state=task.state, revision=task.revision, owed=True
            )
        )
    return batch


def _last_reply_to(item: Task, waiting: Sequence[Task]) -> Task:
    """An item cannot be decided past the owner's reply to it, so that reply comes first."""
    for each in sorted(waiting, key=lambda task: task.id):
        if each.about_id == item.id and each.origin is Origin.OWNER and each.state is State.INBOX:
            item = each
    return item


def _places(task: Task) -> int:
    is_message = task.state is State.INBOX and not task.body
    return 1 if is_message and len(task.title) < TITLE_CHARACTERS else PLACES_OF_A_LONG_ITEM


def mark_seen(tx: Tx, tact: Run, task: Task) -> None:
    seen = tx.get(Seen, (tact.id, task.id)) or Seen(run_id=tact.id, task_id=task.id, owed=False)
    seen.state, seen.revision = task.state, task.revision
    tx.add(seen)


def task_to_decide(tx: Tx, tact: Run, name: str) -> Task:
    """Refuses a decision on words or a commit that the tact has not seen."""
    task = find_task(tx, name, tact.goal_id)
    require_in_reach(tx, tact, task)
    seen = tx.get(Seen, (tact.id, task.id))
    if seen is None and (task.state in UNDECIDED or _has_new_words(tx, tact, task)):
        raise Refused(f"You have not seen {task.name}: read it with show_task first.")
    if seen and seen.revision != task.revision:
        raise Refused(f"{task.name} changed after you saw it: read it again with show_task.")
    tact.left_trace = True
    return task


def _has_new_words(tx: Tx, tact: Run, task: Task) -> bool:
    return any(w.task_id == task.id and w.at > tact.hired_at for w in words_of(tx, task))


def refuse_past_follow_up(tx: Tx, tact: Run, task: Task) -> None:
    """A part is judged against the words of the whole, so news about any of those comes first."""
    lineage = lineage_of(tx, task)
    pending = select(Task).filter_by(goal_id=task.goal_id, origin=Origin.OWNER, state=State.INBOX)
    pending = pending.where(Task.about_id.in_(each.id for each in lineage), ~WAITS_FOR_OWNER)
    if follow_up := tx.scalar(pending.limit(1)):
        raise Refused(f"The owner wrote {follow_up.name} about this work: decide that first.")
    if any(_has_new_words(tx, tact, whole) for whole in lineage[:-1]):
        raise Refused(f"The owner's words have just changed: a later tact will judge {task.name}.")


def acts_for_owner(tx: Tx, tact: Run, task: Task) -> bool:
    """Whether there is news about this very work that its specification cannot have known.

    A message that is no reply to the work counts only once it has been folded into it.
    """
    lineage, since = lineage_of(tx, task), task.specified_at or task.created_at
    about = select(Task.id).where(Task.about_id.in_(each.id for each in lineage))
    in_hand = exists().where(
        Seen.run_id == tact.id, Seen.task_id == Task.id, Seen.state == State.INBOX
    )
    is_pending = Task.origin.in_([Origin.OWNER, Origin.FORGE, Origin.EVENT]) & in_hand
    was_folded_in = ATTACHED & (Task.origin == Origin.OWNER) & (Task.moved_at > since)
    if tx.scalar(about.where(Task.id != task.id, is_pending | was_folded_in).limit(1)):
        return True
    words = [one for each in lineage for one in words_of(tx, each)]
    comments = [one for each in lineage for one in comments_of(tx, each)]
    said = [one.at for one in words] + [one.at for one in comments if one.author == OWNER.name]
    return any(at > since for at in said)


def undecided_items(tx: Tx, run_id: int) -> Sequence[Task]:
    """The items that the tact was started for, and has left as they were."""
    return tx.scalars(_UNDECIDED, {"run": run_id, **tx.at}).all()


def end_tact(tx: Tx, run_id: int, ending: Ending | None = None) -> None:
    """Ends a tact. Each item that it had to decide and left as it was counts one failure."""
    tact = tx.get_one(Run, run_id)
    state = RunState(ending.cause) if ending else RunState.FINISHED
    end_run(tx, tact, state, ending.reason if ending else "")
    # A tact that was deciding when its budget ran out leaves the rest to the next tact.
    ran_out = ending is not None and ending.cause is Cause.EXHAUSTED
    left = undecided_items(tx, run_id)
    owed = tx.scalar(select(func.count()).where(Seen.run_id == run_id, Seen.owed))
    for task in () if ran_out and len(left) != owed else left:
        count_failure(tx, task, ending or LEFT_UNDECIDED)
    seal_remarks_of(tx, tact)
