"""Failed checks and reviews become inbox items, each once."""

from collections.abc import Mapping, Sequence

from sqlalchemy import select

from hq_core.base.storage.database import Tx
from hq_core.base.texts import render
from hq_core.model.actors import HQ
from hq_core.model.forges import PullRequest
from hq_core.model.tasks import CommentKind, Origin, State, Task
from hq_core.records.forges.pulls import mark_seen, poll_soon
from hq_core.records.forges.types import Check, PullState, Stance, Verdict
from hq_core.records.tasks.records import add_comment, file_task
from hq_core.records.tasks.retries import park

RED_COMMITS = 3
FAILURES_WITH_ITEMS = 10  # of one commit; a wide matrix fails everywhere for one reason


def unreported_failures(pull: PullRequest, checks: Sequence[Check]) -> list[Check]:
    failed = [each for each in checks if each.verdict is Verdict.FAILED][:FAILURES_WITH_ITEMS]
    return [each for each in failed if each.key(pull.head) not in pull.heard]


def record_feedback(
    tx: Tx, pull: PullRequest, on_forge: PullState, logs: Mapping[str, str]
) -> None:
    """Files new failures and reviews. Only people who have a say cause an item, and so a tact."""
    for check in unreported_failures(pull, on_forge.checks):
        if mark_seen(pull, check.key(pull.head)) and not pull.undoes:
            item = file_feedback(tx, pull, "ci_failed", check=check, log=logs.get(check.name, ""))
            red = {key.split()[1] for key in pull.heard if key.startswith("check ")}
            if len(red) > RED_COMMITS:
                park(tx, item, f"CI has failed on {len(red)} commits of {pull.url}")
    for review in on_forge.reviews:
        has_a_say = on_forge.has_a_say[review.key]
        is_new = mark_seen(pull, review.key, has_a_say)
        remarks = [each for each in review.remarks if has_a_say and mark_seen(pull, each.key)]
        text = review.text.strip() if is_new else ""
        objects = is_new and review.stance is Stance.OBJECTS
        comments = text and review.stance is Stance.COMMENTS
        if has_a_say and not pull.undoes and (objects or comments or remarks):
            said = {"author": review.author, "objects": objects, "text": text, "remarks": remarks}
            file_feedback(tx, pull, "review", **said)


def file_feedback(tx: Tx, pull: PullRequest, kind: str, **values: object) -> Task:
    """Files one inbox item.

    If the producer sends the work back, the role reads the same text in the task's comments.
    """
    task = tx.get_one(Task, pull.task_id)
    text = render(f"notices/{kind}.md", task=task, pull=pull, **values)
    title, _, body = text.partition("\n")
    add_comment(tx, task, HQ, CommentKind.FROM_FORGE, text)
    poll_soon(tx, pull)
    return file_task(tx, task.goal_id, Origin.FORGE, HQ, title, body=body.strip(), about=task)


def has_undecided_feedback(tx: Tx, task: Task) -> bool:
    items = select(Task.id).filter_by(about_id=task.id, origin=Origin.FORGE, state=State.INBOX)
    return tx.scalar(items.limit(1)) is not None
