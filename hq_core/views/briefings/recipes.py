from hq_core.base.storage.database import Tx
from hq_core.base.texts import render
from hq_core.model.tasks import Task
from hq_core.records.team.reviews import submission_to_review
from hq_core.rules.surfaces.drafts import is_repair, may_draft


def first_recipe(tx: Tx, task: Task) -> str | None:
    is_first_work = may_draft(tx, task) and not (
        is_repair(tx, task) or submission_to_review(tx, task)
    )
    return render("first_recipe.md") if is_first_work else None
