"""What was asked and what was done, with the diff and the surface's preview."""

from hq_core.base.plain_text import clipped
from hq_core.base.storage.blobs import store_blob
from hq_core.base.storage.database import Tx
from hq_core.model.chat import Form
from hq_core.model.delivery import Submission
from hq_core.model.tasks import Task
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say
from hq_core.records.delivery.recipe import Outcome
from hq_core.records.inbox.words import words_of
from hq_core.rules.chat.pictures import show_with_details

SECTION_CHARACTERS = 1500


def show_details(tx: Tx, task: Task) -> None:
    submission = tx.get_one(Submission, task.submission_id)
    checks = [
        phrase(tx, "details-check", command=each.command, code=str(each.exit_code))
        for each in map(Outcome.model_validate, submission.outcomes)
    ]
    sections = {
        "details-asked": "\n".join(words.text for words in words_of(tx, task)) or task.outcome,
        "details-done": submission.summary,
        "details-checks": "\n".join(checks),
    }
    shown = [
        f"{phrase(tx, key)}\n{clipped(text, SECTION_CHARACTERS)}"
        for key, text in sections.items()
        if text
    ]
    say(tx, "\n\n".join([f"{task.name} {task.title}", *shown]), task, loud=False)
    name, diff = f"{task.name}.diff", store_blob(tx, submission.diff.encode())
    say(tx, "", task, form=Form.DOCUMENT, file_name=name, blob=diff, loud=False)
    show_with_details(tx, task, submission)
