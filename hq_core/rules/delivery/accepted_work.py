"""Where work goes once it is accepted: to a merge line, or to the owner as a result."""

from hq_core.base.errors import Refused
from hq_core.base.storage.database import Tx
from hq_core.model.actors import OWNER, Actor
from hq_core.model.chat import Form
from hq_core.model.delivery import Submission
from hq_core.model.tasks import CommentKind, Origin, Task
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say
from hq_core.records.delivery.submissions import submission_of
from hq_core.records.tasks.graph import dependents_of
from hq_core.records.tasks.records import add_comment
from hq_core.records.tasks.transitions import Move, move
from hq_core.rules.chat.pictures import show_attached
from hq_core.rules.delivery.merges import offer_when_ready
from hq_core.rules.delivery.unchanged import unchanged_surfaces
from hq_core.rules.tasks.close import close
from hq_core.rules.tasks.delivered_files import deliver_files
from hq_core.rules.tasks.silence import require_unasked


def pass_on(
    tx: Tx, task: Task, judge: Actor, reason: str, note: str, *, to_owner: bool = False
) -> None:
    """`to_owner` sends the owner also those files that were made for another task."""
    add_comment(tx, task, judge, CommentKind.ACCEPTANCE, reason)
    if submission := submission_of(tx, task):
        submission.note = note
    if submission and task.surface_id and submission.paths:
        tx.flush()  # Postgres refuses the move unless it already holds any waiver.
        how = Move.TAKE_AS_IS if judge == OWNER else Move.ACCEPT
        move(tx, task, how, judge, submission.snapshot.tip)
        offer_when_ready(tx, task)
    else:
        _deliver(tx, task, submission, reason, note)
        if submission:
            deliver_files(tx, task, submission, to_owner=to_owner)
            show_attached(tx, task, submission)
        close(tx, task, Move.KEEP_AS_IS if judge == OWNER else Move.DELIVER, judge)


def close_quietly(tx: Tx, task: Task, judge: Actor, reason: str) -> None:
    """The summary and the files stay with the task."""
    require_unasked(tx, task)
    submission = submission_of(tx, task)
    if submission and task.surface_id and submission.paths:
        raise Refused(f"{task.name} has a change for the owner to merge: call again without quiet.")
    add_comment(tx, task, judge, CommentKind.ACCEPTANCE, reason)
    close(tx, task, Move.DELIVER, judge, "with no message")


def _deliver(tx: Tx, task: Task, submission: Submission | None, reason: str, note: str) -> None:
    is_step = task.origin is not Origin.OWNER and bool(task.parent_id or dependents_of(tx, task))
    surfaces = ", ".join(unchanged_surfaces(tx, task))
    key = "unchanged" if surfaces else "delivered"
    heading = phrase(tx, key, task=task.name, title=task.title, surface=surfaces)
    result = submission.summary if submission else reason
    text = "\n\n".join(filter(None, (heading, note, result)))
    say(tx, text, task, form=Form.MARKDOWN, loud=not is_step)
