"""What a pull request says. Others read it, so the owner's own words are left out."""

import re
from collections.abc import Iterable

from hq_core.base.plain_text import clipped
from hq_core.base.storage.database import Tx
from hq_core.base.texts import render
from hq_core.model.delivery import Submission
from hq_core.model.forges import Hosting
from hq_core.model.tasks import Task
from hq_core.records.actions.ready_made import issue_address
from hq_core.records.delivery.proof import proof_of
from hq_core.records.delivery.proof_phrases import proof_on_the_line
from hq_core.records.inbox.words import words_of
from hq_core.records.sources.lookup import events_of
from hq_core.records.tasks.graph import lineage_of, unclosed_children
from hq_core.rules.delivery.freeze import outcomes_of

# Fewer words in a row than this are shared by any two texts on one subject.
QUOTATION_WORDS = 6
OUTCOME_CHARACTERS = 20_000
LAST_EVENTS = 50
WORD = re.compile(r"\w+")


def public_title(tx: Tx, task: Task, title: str = "") -> str:
    return f"{without_quotations(title or task.title, _private_texts(tx, task))} ({task.name})"


def public_body(tx: Tx, task: Task, submission: Submission) -> str:
    outcome = without_quotations(task.outcome or "", _private_texts(tx, task))
    return render(
        "pull_request.md",
        task=task,
        outcome=_escape_markup(clipped(outcome, OUTCOME_CHARACTERS)),
        submission=submission,
        outcomes=outcomes_of(submission),
        proof=proof_on_the_line("en", proof_of(tx, submission)),
        issues=_issues(tx, task),
        is_last_part=_is_last_part(tx, task),
    )


def closing_body(tx: Tx, task: Task, submission: Submission) -> str:
    """For a part of an issue's work, which learns only at its merge whether it is the last."""
    return public_body(tx, task, submission) if task.parent_id and _issues(tx, task) else ""


def without_quotations(text: str, sources: Iterable[str]) -> str:
    found = list(WORD.finditer(text))
    own = list(_runs([word[0] for word in found]))
    shared = set(own).intersection(run for source in sources for run in _runs(WORD.findall(source)))
    pieces: list[str] = []
    kept_from = 0
    for at, run in enumerate(own):
        if run in shared:
            if not pieces or found[at].start() > kept_from:
                pieces += [text[kept_from : found[at].start()], "[…]"]
            kept_from = found[at + QUOTATION_WORDS - 1].end()
    return "".join([*pieces, text[kept_from:]])


def _runs(words: list[str]) -> Iterable[tuple[str, ...]]:
    folded = [word.casefold() for word in words]
    return zip(*(folded[skip:] for skip in range(QUOTATION_WORDS)), strict=False)


def _private_texts(tx: Tx, task: Task) -> list[str]:
    """A customer's mail is no more public than the owner's words are."""
    mails = [each.text for each in events_of(tx, task, LAST_EVENTS) if "to" in each.reply]
    return [*_owners_words(tx, task), *mails]


def _owners_words(tx: Tx, task: Task) -> list[str]:
    """The owner's words on the task, and on the request that it is a part of."""
    parent = _owners_words(tx, tx.get_one(Task, task.parent_id)) if task.parent_id else []
    return [*parent, *(words.text for words in words_of(tx, task))]


def _issues(tx: Tx, task: Task) -> list[str]:
    """The numbers of this repository's issues that the work came from."""
    if not (hosting := tx.get(Hosting, task.surface_id)):
        return []
    start, events = issue_address(hosting), events_of(tx, task, LAST_EVENTS)
    urls = dict.fromkeys(each.reply.get("url", "") for each in events if not each.in_storm)
    return [url.removeprefix(start) for url in urls if url.startswith(start)]


def _is_last_part(tx: Tx, task: Task) -> bool:
    return all(len(unclosed_children(tx, whole)) <= 1 for whole in lineage_of(tx, task)[:-1])


def _escape_markup(text: str) -> str:
    """Escapes text so that it mentions nobody, loads no picture and hides nothing."""
    return re.sub(r"(@|<|!(?=\[))", "\\1\N{ZERO WIDTH SPACE}", text)
