"""What was asked and what was done, with the review page and the surface's preview."""

from hq_core.base.plain_text import clipped
from hq_core.base.storage.blobs import store_blob
from hq_core.base.storage.database import Tx
from hq_core.model.chat import Form
from hq_core.model.delivery import Submission
from hq_core.model.tasks import CommentKind, State, Task
from hq_core.records.chat.language import phrase, translated
from hq_core.records.chat.outbox import say
from hq_core.records.delivery.kept import is_kept
from hq_core.records.delivery.proof import proof_of
from hq_core.records.delivery.proof_phrases import proof_in_full
from hq_core.records.delivery.recipe import Outcome
from hq_core.records.delivery.snapshots import surface_of
from hq_core.records.delivery.surfaces import is_remote
from hq_core.records.inbox.words import words_of
from hq_core.records.tasks.records import comments_of
from hq_core.rules.chat.pictures import show_attached, show_with_details

SECTION_CHARACTERS = 1500


def show_details(tx: Tx, task: Task) -> None:
    submission = tx.get_one(Submission, task.submission_id)
    checks = [
        phrase(tx, "details-check", command=each.command, code=str(each.exit_code))
        for each in map(Outcome.model_validate, submission.outcomes)
    ]
    proof, surface = proof_of(tx, submission), surface_of(tx, task)
    verdicts = {each.kind: each.text for each in comments_of(tx, task)}
    returned = translated(tx, verdicts.get(CommentKind.RETURN, ""))
    is_accepted = task.state is State.ACCEPTED
    sections = {
        "details-asked": "\n".join(words.text for words in words_of(tx, task)) or task.outcome,
        "details-done": submission.summary,
        "details-note": submission.note if is_accepted else "",
        "details-returned": "" if is_accepted else returned,
        "details-checks": "\n".join(checks),
        "details-proof": "\n".join(proof_in_full(tx, proof)),
        "details-reason": verdicts.get(CommentKind.ACCEPTANCE)
        if is_accepted and proof.is_alarming
        else "",
    }
    shown = [
        f"{phrase(tx, key)}\n{clipped(text, SECTION_CHARACTERS)}"
        for key, text in sections.items()
        if text
    ]
    # A project that HQ keeps has no checkout of the owner's in which to try a branch.
    if surface and submission.paths and not (is_remote(surface) or is_kept(surface.location)):
        shown += [phrase(tx, "details-try", task=task.name)]
    say(tx, "\n\n".join([f"{task.name} {task.title}", *shown]), task, loud=False)
    for name, blob in submission.files.items():
        say(tx, name, task, form=Form.DOCUMENT, file_name=name, blob=blob, loud=False)
    if surface and submission.paths:
        name, diff = f"{task.name}.html", store_blob(tx, submission.diff.encode())
        say(tx, "", task, form=Form.REVIEW, file_name=name, blob=diff, loud=False)
        show_with_details(tx, task, submission)
    else:
        show_attached(tx, task, submission)
