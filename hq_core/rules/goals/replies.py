"""Whatever becomes of a request comes back: a result, a refusal or a missed deadline."""

from sqlalchemy import exists, select
from sqlalchemy.orm import aliased

from hq_core.base.limits import TITLE_CHARACTERS
from hq_core.base.plain_text import one_line
from hq_core.base.settings import Settings
from hq_core.base.storage.database import NOW, Tx
from hq_core.base.texts import render
from hq_core.model.actors import HQ
from hq_core.model.goals import Goal, Request
from hq_core.model.tasks import CLOSED, CommentKind, Origin, State, Task
from hq_core.records.inbox.notices import file_notice
from hq_core.records.tasks.graph import dependents_of
from hq_core.records.tasks.records import add_comment, record
from hq_core.records.tasks.transitions import Move
from hq_core.rules.goals.results import Result, last_move, result_of
from hq_core.rules.tasks.close import cancel
from hq_core.rules.team.tacts import UNDECIDED

_asking, _reply, _item = aliased(Task), aliased(Task), aliased(Task)
_OPEN = Request.outcome.is_(None)
_IS_WITHDRAWN = (
    (_asking.state == State.CANCELLED)
    | ((_asking.state == State.DONE) & _reply.state.in_(CLOSED))
    | (_reply.state.in_(CLOSED) & ~Request.is_late)
    | exists().where(Goal.id == _asking.goal_id, Goal.archived)
)
_TURNS_LATE = ~Request.is_late & ((Request.deadline <= NOW) | (_item.state == State.BACKLOG))
_IS_OVER = _item.state.in_(CLOSED) | exists().where(Goal.id == _item.goal_id, Goal.archived)
_WITH_NEWS = (
    select(Request, _IS_WITHDRAWN)
    .join(_asking, _asking.id == Request.task_id)
    .join(_reply, _reply.id == Request.reply_id)
    .join(_item, _item.id == Request.item_id)
    .where(_OPEN, _IS_WITHDRAWN | _TURNS_LATE | _IS_OVER)
    .order_by(Request.id)
)
_ANY_OPEN = select(Request.id).where(_OPEN).limit(1)


def return_replies(tx: Tx, _: Settings) -> None:
    if tx.scalar(_ANY_OPEN) is None:
        return
    for request, is_withdrawn in tx.execute(_WITH_NEWS, tx.at).all():
        item = tx.get_one(Task, request.item_id)
        if is_withdrawn:
            _withdraw(tx, request, item)
        else:
            _follow(tx, request, item)


def _follow(tx: Tx, request: Request, item: Task) -> None:
    other, last = tx.get_one(Goal, item.goal_id), last_move(tx, item)
    if last.what == Move.FOLD.value.what and item.about_id:
        request.item_id = item.about_id
        return
    # The asking goal's tact is not confined, so it must read nothing that may echo an event.
    veiled = item.source_id and f"It became {item.name}, {item.safe_title}."
    if item.state is State.DONE:
        request.outcome = "answered"
        result = Result(veiled, is_private=True) if veiled else result_of(tx, item)
        reply = _tell(tx, request, other, "answered", result.text, is_private=result.is_private)
        # With these, the asking role gets the summary, the diff and the files, as from any blocker.
        reply.submission_id, reply.surface_id = item.submission_id, item.surface_id
    elif item.state is State.CANCELLED or other.archived:
        request.outcome = "refused"
        why = last.detail if item.state is State.CANCELLED else "The goal was archived."
        _tell(tx, request, other, "refused", veiled or why)
    else:
        news = "deferred" if item.state is State.BACKLOG else "missed"
        _tell(
            tx,
            request,
            other,
            news,
            veiled or f"There it is {item.name}: {last.what} {last.detail}",
        )
        request.is_late = True


def _tell(
    tx: Tx, request: Request, other: Goal, news: str, text: str, *, is_private: bool = False
) -> Task:
    task, reply = tx.get_one(Task, request.task_id), tx.get_one(Task, request.reply_id)
    values = {"other": other, "news": news, "text": text, "is_late": request.is_late}
    waiting = dependents_of(tx, reply)
    if reply.state is State.INBOX:
        notice = render("notices/request_news.md", task=task, **values)
        title, _, reply.body = notice.partition("\n")
        reply.title, reply.not_before = one_line(title, TITLE_CHARACTERS), None
        reply.revision += 1
        record(tx, reply, HQ, "news came", news)
    else:
        reply = file_notice(tx, task, "request_news", **values)
    # Every role reads comments, and one with the open web may learn nothing of a surface.
    if news == "answered" and not is_private:
        for each in {task, *waiting}:
            add_comment(tx, each, HQ, CommentKind.GOAL_REPLY, text, other.name)
    _wake(tx, request, task)
    return reply


def _wake(tx: Tx, request: Request, task: Task) -> None:
    others = (Request.task_id == task.id) & (Request.id != request.id) & _OPEN & ~Request.is_late
    if task.state in UNDECIDED and not tx.scalar(select(exists().where(others))):
        task.not_before = None


def _withdraw(tx: Tx, request: Request, item: Task) -> None:
    request.outcome = "withdrawn"
    task, reply = tx.get_one(Task, request.task_id), tx.get_one(Task, request.reply_id)
    if reply.state not in CLOSED and not request.is_late:
        _tell(tx, request, tx.get_one(Goal, item.goal_id), "withdrawn", "")
    _wake(tx, request, task)
    # A task that it was folded into has reasons of its own to go on.
    is_wanted = item.origin is not Origin.GOAL or tx.scalar(
        select(exists().where(Request.item_id == item.id, _OPEN))
    )
    if item.state in CLOSED or is_wanted:
        return
    if item.state in (State.INBOX, State.BACKLOG):
        cancel(tx, item, HQ, "the request was withdrawn")
    else:
        file_notice(tx, item, "request_withdrawn")
