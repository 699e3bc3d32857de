from hq_core.delivery.freeze import outcomes_of
from hq_core.storage.database import Tx
from hq_core.tasks.tables import Task
from hq_core.team.reviews import submission_to_review
from hq_core.texts import render


def work_under_review(tx: Tx, own: Task) -> str:
    """Neither the author's comments nor its summary, which would lead the reviewer."""
    if (submission := submission_to_review(tx, own)) is None:
        return ""
    task = tx.get_one(Task, submission.task_id)
    return render("review_subject.md", task=task, outcomes=outcomes_of(submission))


FOR_ROLE = [work_under_review]
