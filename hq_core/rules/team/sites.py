"""What a role without the open web may fetch or search for, as an address can carry data out."""

import re
import string
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from urllib.parse import SplitResult, quote, urlsplit

from sqlalchemy import select

from hq_core.base.errors import Refused
from hq_core.base.host_names import label
from hq_core.base.plain_text import one_line
from hq_core.base.storage.database import Tx
from hq_core.base.texts import render
from hq_core.model.actors import HQ, OWNER
from hq_core.model.chat import Question, QuestionKind
from hq_core.model.delivery import Surface
from hq_core.model.tasks import CommentKind, Origin, Task
from hq_core.model.team import Run
from hq_core.records.chat.language import phrase
from hq_core.records.chat.questions import QuestionData, ask, close_question, open_questions
from hq_core.records.delivery.recipe import Recipe
from hq_core.records.delivery.snapshots import surface_of
from hq_core.records.inbox.owner_input import owner_input
from hq_core.records.sources.lookup import source_of
from hq_core.records.tasks.graph import lineage_of
from hq_core.records.tasks.records import add_comment, record
from hq_core.records.team.reviews import task_with_words
from hq_core.records.team.roles import Role

SEARCH = "web search"  # stands in a site's place, and can be no host's name
REASON_CHARACTERS = 160
# Without a scheme, only endings that no file has make an address: `main.py` is none.
_ADDRESS = re.compile(
    r"https?://[^\s<>\"«»`]+|(?<![\w@./-])(?:[a-z0-9-]{1,63}\.){1,8}(?:com|org|net|io|dev|ru)"
    r"(?![\w@-]|\.\w)(?:/[^\s<>\"«»`]*)?",
    re.I,
)


@dataclass(frozen=True)
class Visit:
    site: str  # a host, with its port unless that is 80 or 443; or else SEARCH
    exact: str  # the whole address, or the query
    is_private: bool = False  # the host is spelt as an address outside the public web


class Verdict(Enum):
    WRITTEN = auto()  # allowed, on a site that the owner wrote, so it may be a private one
    ALLOWED = auto()
    REFUSED = auto()


class SiteQuestion(QuestionData):
    kind = QuestionKind.SITE
    site: str
    exact: str
    surface_id: int | None

    def tap(self, tx: Tx, question: Question, key: str) -> None:
        task = tx.get_one(Task, question.task_id)
        close_question(tx, question, key)
        if key == "always" and (surface := tx.get(Surface, self.surface_id)):
            surface.allowed_sites = sorted({*surface.allowed_sites, self.site})
        for_successor = render("site_answer.md", asked=self, key=key, SEARCH=SEARCH)
        add_comment(tx, task, HQ, CommentKind.ANSWER, for_successor)
        what = "refused a site" if key == "no" else "allowed a site"
        record(tx, task, OWNER, what, self.exact if key == "once" else self.site)


def has_open_web(role: Role, run: Run) -> bool:
    """No role has it for an event's work, as a stranger would choose where it goes."""
    return role.open_web and run.source_id is None


def verdict_on(tx: Tx, task: Task, visit: Visit) -> Verdict | None:
    """None if only the owner can say."""
    is_written = any(_is_same_page(each, visit) for each in _written_on_site(tx, task, visit))
    verdict = Verdict.ALLOWED if is_written else _by_owners_taps(tx, task, visit)
    if verdict is Verdict.ALLOWED and wrote_site(tx, task, visit):
        return Verdict.WRITTEN
    return verdict


def wrote_site(tx: Tx, task: Task, visit: Visit) -> bool:
    """Whether the owner wrote this very host, with http or https."""
    written = _written_on_site(tx, task, visit)
    return any(each.scheme and _site(each) == visit.site for each in written)


def _by_owners_taps(tx: Tx, task: Task, visit: Visit) -> Verdict | None:
    surface = surface_of(tx, task)
    if surface and visit.site in surface.allowed_sites:
        return Verdict.ALLOWED
    for question in tx.scalars(select(Question).filter_by(task_id=task.id, kind=SiteQuestion.kind)):
        asked = SiteQuestion.of(question)
        if asked.site != visit.site or asked.surface_id != task.surface_id:
            continue
        if question.answer == "task" or (question.answer, asked.exact) == ("once", visit.exact):
            return Verdict.ALLOWED
        if question.answer == "no":
            return Verdict.REFUSED
    return None


def open_site_question(tx: Tx, task: Task) -> Question | None:
    return next((each for each in open_questions(tx, task) if each.kind is SiteQuestion.kind), None)


def ask_about(tx: Tx, task: Task, visit: Visit, why: str) -> None:
    """One line at a time, as its answer often settles the calls that wait beside it."""
    if open_site_question(tx, task) or verdict_on(tx, task, visit):
        return
    key = "site-private" if visit.is_private else "site-ask"
    key = "site-search" if visit.site == SEARCH else key
    reason = one_line(why or task.title, REASON_CHARACTERS).rstrip(".")
    # It is never shortened: what is shown is what goes out.
    line = f"{phrase(tx, key, task=task.name, why=reason)} {visit.exact}"
    options = {"once": phrase(tx, "site-once")}
    if surface := surface_of(tx, task):
        options["always"] = phrase(tx, "site-always", surface=surface.name)
    else:
        options["task"] = phrase(tx, "site-task")
    options["no"] = phrase(tx, "site-no")
    data = SiteQuestion(site=visit.site, exact=visit.exact, surface_id=task.surface_id)
    ask(tx, data, line, options, task)


def withdraw_site_question(tx: Tx, task: Task) -> None:
    """For a role that went on without the answer, as when steering cut its call short."""
    if question := open_site_question(tx, task):
        close_question(tx, question)


def sites_named(names: Sequence[str]) -> list[str]:
    """As the owner types them in the terminal. An empty name stands for none."""
    hosts = Recipe(hosts=tuple(name for name in names if name not in ("", SEARCH))).hosts
    if any(host.startswith("*") for host in hosts):
        raise Refused("A site is one host, such as docs.example.com: write it with no *.")
    return sorted({re.sub(r":(80|443)$", "", host) for host in hosts} | ({SEARCH} & set(names)))


def without_www(site: str) -> str:
    return site.removeprefix("www.")


def _is_same_page(written: SplitResult, visit: Visit) -> bool:
    """Letter for letter, as a path, a query and even their escapes can all carry data."""
    wanted = urlsplit(visit.exact)
    path, query = (quote(part, safe=string.punctuation) for part in (written.path, written.query))
    return wanted.path.removesuffix("/") == path.removesuffix("/") and wanted.query in ("", query)


def _written_on_site(tx: Tx, task: Task, visit: Visit) -> Iterator[SplitResult]:
    for address in _written_addresses(tx, task) if visit.site != SEARCH else ():
        has_scheme = address.lower().startswith(("http://", "https://"))
        with suppress(ValueError):
            parts = urlsplit(address if has_scheme else f"//{address}")
            if without_www(_site(parts)) == without_www(visit.site):
                yield parts


def _site(address: SplitResult) -> str:
    return label((address.hostname or "").encode("idna").decode(), address.port)


def _written_addresses(tx: Tx, task: Task) -> list[str]:
    """Not those in a forward, a quote, a file, an event, a specification or a page."""
    source = source_of(tx, task)
    texts = [source.words] if source else []
    for each in lineage_of(tx, task_with_words(tx, task)):
        texts += [part.text for part in owner_input(tx, each).parts if part.is_owners]
        if each.origin is Origin.ROUTINE:  # whose whole text the owner confirmed
            texts.append(each.body)
    found = [each.rstrip(".,;:!?)'") for text in texts for each in _ADDRESS.findall(text)]
    # A bracket that was opened inside the address is closed there too, as on Wikipedia.
    return [each + ")" * (each.count("(") - each.count(")")) for each in found]
