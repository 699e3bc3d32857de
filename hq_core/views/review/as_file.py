"""The review page as one file. It has no script, as a phone's file viewer may run none."""

from base64 import b64encode
from dataclasses import dataclass
from functools import cache, partial

from jinja2 import Environment, FileSystemLoader

from hq_core.base.limits import (
    COLOURED_PAGE_CHARACTERS,
    REVIEW_PAGE_CHARACTERS,
    REVIEW_PICTURE_BYTES,
)
from hq_core.base.plain_text import printable
from hq_core.base.storage.blobs import load_blob
from hq_core.base.storage.database import Tx
from hq_core.model.delivery import Submission
from hq_core.model.tasks import Task
from hq_core.records.chat.language import language, phrase
from hq_core.records.delivery.submissions import submission_of
from hq_core.views.board.dossier import dossier_of
from hq_core.views.review.change import submitted_change
from hq_core.views.review.lines import is_too_long, lines_html
from hq_core.views.review.review import FILTERS, STATIC, TEMPLATES, attached_to, review_of


@dataclass(frozen=True)
class ReviewFile:
    content: bytes
    is_whole: bool  # it has every line of the diff


def review_as_file(tx: Tx, task: Task) -> ReviewFile:
    if (submission := submission_of(tx, task)) is None:
        raise LookupError(f"{task.name} was split since its page was asked for.")
    change, lines, used = submitted_change(submission), {}, 0
    # If there is no room for all, it is the files that start closed that go without.
    for n, file in sorted(enumerate(change.files), key=lambda each: not each[1].starts_open):
        if file.hunks and used + len(file.hunks) <= REVIEW_PAGE_CHARACTERS:
            used += len(file.hunks)
            in_colour = used <= COLOURED_PAGE_CHARACTERS
            lines[n] = lines_html(file.facts.path, file.hunks, in_colour=in_colour)
    partial_files = {
        n
        for n, file in enumerate(change.files)
        if file.is_cut or (file.hunks and (n not in lines or is_too_long(file.hunks)))
    }
    page = _templates().get_template("review_file.html")
    text = page.render(
        _=partial(phrase, tx),
        language=language(tx),
        task=dossier_of(tx, task, 1),
        review=review_of(tx, task),
        change=change,
        lines=lines,
        partial_files=partial_files,
        addresses=_pictures(tx, submission),
    )
    return ReviewFile(text.encode(), is_whole=not partial_files)


def _pictures(tx: Tx, submission: Submission) -> dict[str, str]:
    addresses, room = {}, REVIEW_PICTURE_BYTES
    for each in attached_to(tx, submission):
        if each.picture_type and len(content := load_blob(tx, each.blob)) <= room:
            room -= len(content)
            addresses[each.blob] = f"data:{each.picture_type};base64,{b64encode(content).decode()}"
    return addresses


@cache
def _templates() -> Environment:
    environment = Environment(loader=FileSystemLoader([TEMPLATES, STATIC]), autoescape=True)
    environment.filters.update(FILTERS, linked=printable)
    return environment
