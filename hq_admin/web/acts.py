"""What the pages' buttons do. Each calls the use case of its button or command in the chat."""

from collections.abc import Iterator
from contextlib import contextmanager

from flask import Blueprint, Response, current_app, request, url_for

from hq_admin.web.frame import asked_goal, reading, show
from hq_admin.web.guard import plain
from hq_core.base.errors import Refused
from hq_core.base.storage.base import storable
from hq_core.base.storage.database import Tx
from hq_core.base.storage.named_secrets import kept_names, name_of, setting_of
from hq_core.model.inbox import Words
from hq_core.records.chat.language import phrase, translated
from hq_core.records.chat.outbox import say
from hq_core.records.chat.secret_requests import close_request, open_request
from hq_core.records.tasks.records import find_task
from hq_core.rules.inbox.from_page import answer_in_words, ask_for_changes
from hq_core.rules.steering.pauses import resume_task, stop_task
from hq_core.rules.tasks.close import cancel_for_owner
from hq_core.wiring.buttons import press
from hq_core.wiring.typed_secrets import go_on_with_secret, keep_typed_secret

# `said` is shown for a moment, and `go` is a page to open.
Reply = dict[str, str]

acts = Blueprint("acts", __name__)


@acts.errorhandler(Refused)
def refused(refusal: Refused) -> Response:
    with reading() as tx:
        return plain(translated(tx, str(refusal)), 409)


@acts.post("/tap")
def tap() -> Reply:
    with _writing() as tx:
        wanted = open_request(tx)
        said = press(tx, _field("button"))
        asks_for_secret = open_request(tx) not in (None, wanted)
    return {"go": url_for(".secrets")} if asks_for_secret else {"said": said}


@acts.post("/answer")
def answer() -> Reply:
    with _writing() as tx:
        return {"said": answer_in_words(tx, _field("question"), _field("text"))}


@acts.post("/tasks/<name>/changes")
def changes(name: str) -> Reply:
    texts, quotes = (map(storable, request.form.getlist(field)) for field in ("text", "quote"))
    remarks = [Words(text=text, quote=next(quotes, "")) for text in texts]
    with _writing() as tx:
        return {"said": ask_for_changes(tx, find_task(tx, name), remarks)}


@acts.post("/tasks/<name>/stop")
def stop(name: str) -> Reply:
    with _writing() as tx:
        stop_task(tx, task := find_task(tx, name))
        return {"said": say(tx, phrase(tx, "stopped", task=task.name), task, loud=False).text}


@acts.post("/tasks/<name>/resume")
def resume(name: str) -> Reply:
    with _writing() as tx:
        resume_task(tx, task := find_task(tx, name))
        return {"said": say(tx, phrase(tx, "act-resumed", task=task.name), task, loud=False).text}


@acts.post("/tasks/<name>/cancel")
def cancel(name: str) -> Reply:
    with _writing() as tx:
        said = cancel_for_owner(tx, task := find_task(tx, name))
        return {"said": say(tx, said, task, loud=False).text if said else ""}


@acts.get("/secrets")
def secrets() -> Response:
    with reading() as tx:
        return show(tx, "secrets", asked_goal(tx), names=kept_names(tx), wanted=open_request(tx))


@acts.post("/secrets")
def secret() -> Reply:
    """Once the chat's request is met here, the owner's next message there is words again."""
    settings, value = current_app.config["SETTINGS"], request.form.get("value", "").strip()
    with _writing() as tx:
        wanted = open_request(tx)
        if "request" not in request.form:
            setting = setting_of(_field("name").strip().upper())
        elif wanted and str(wanted.id) == _field("request"):
            setting = wanted.setting
        else:
            raise Refused(phrase(tx, "act-secret-late"))
        if wanted is None or wanted.setting != setting:
            return {"said": keep_typed_secret(tx, settings, setting, name_of(setting), value)}
        close_request(tx)
        said = keep_typed_secret(tx, settings, setting, wanted.label, value)
    # The secret is kept, whatever becomes of what waited for it.
    with _writing() as tx:
        go_on_with_secret(tx, wanted.question_id)
    return {"said": said}


@contextmanager
def _writing() -> Iterator[Tx]:
    with current_app.config["DATABASE"]().write() as tx:
        yield tx


def _field(name: str) -> str:
    return storable(request.form.get(name, ""))
