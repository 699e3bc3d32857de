from hq_core.base.storage.database import Tx
from hq_core.base.texts import render
from hq_core.model.tasks import Task
from hq_core.records.team.reviews import submission_to_review
from hq_core.rules.delivery.freeze import outcomes_of


def work_under_review(tx: Tx, own: Task) -> str:
    """What a reviewer is shown.

    The author's comments and summary are left out, as they would lead the reviewer.
    """
    if (submission := submission_to_review(tx, own)) is None:
        return ""
    task = tx.get_one(Task, submission.task_id)
    return render("review_subject.md", task=task, outcomes=outcomes_of(submission))
