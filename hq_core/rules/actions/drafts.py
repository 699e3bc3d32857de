"""From an agent's arguments to the exact message that a ready-made action would send."""

import hashlib
import re
from collections.abc import Iterator, Mapping

from hq_core.base.errors import Refused
from hq_core.base.limits import MAIL_RECIPIENTS, SENT_TEXT_CHARACTERS, TITLE_CHARACTERS
from hq_core.base.mail_addresses import mail_addresses
from hq_core.base.plain_text import one_line, printable
from hq_core.base.storage.base import storable
from hq_core.base.storage.database import Tx
from hq_core.model.actions import Command
from hq_core.model.delivery import Operation, Stage
from hq_core.model.jobs import JobKind
from hq_core.model.tasks import Origin, Task
from hq_core.records.actions.catalogue import definition_of, signature
from hq_core.records.actions.outlets import ChannelOutlet, CommentOutlet, MailOutlet
from hq_core.records.actions.ready_made import hosting_named, issue_address
from hq_core.records.chat.language import phrase
from hq_core.records.delivery.operations import operations_of
from hq_core.records.sources.lookup import events_of
from hq_core.records.tasks.records import find_task
from hq_core.rules.actions.request import Request, new_request

Values = dict[str, str]
# What makes a mail a reply. HQ takes these from the mail that is answered, never from an agent.
THREAD = ("in_reply_to", "references", "thread")
LAST_EVENTS = 200


def request_for(
    tx: Tx,
    task: Task,
    command: Command,
    arguments: Mapping[str, str],
    changes: str,
    way_back: str,
    asked_by: str,
) -> Request:
    """A message is shown whole, so it needs no `changes` or `way_back`."""
    definition = definition_of(command)
    outlet = definition.outlet
    if not isinstance(outlet, MailOutlet | CommentOutlet | ChannelOutlet):
        return new_request(command, arguments, changes, way_back, asked_by)
    if unknown := arguments.keys() - definition.arguments.keys():
        raise Refused(f"{signature(command)} has no argument {one_line(', '.join(unknown))}.")
    given = {name: value.strip() for name, value in arguments.items() if value.strip()}
    text = _text(given.pop("text", ""))
    draft = withdrawn_draft(tx, task)
    earlier = Request.of(draft).arguments if draft else {}
    if isinstance(outlet, MailOutlet):
        values = _envelope(tx, task, given, earlier if "to" in earlier else {})
        place = f"{values['to']}: {values['subject']}"
    elif isinstance(outlet, CommentOutlet):
        values = _issue(tx, task, outlet, given.get("issue") or earlier.get("issue", ""))
        place = f"#{values['issue']}"
    else:  # Two posts are no rivals.
        values, place = {}, hashlib.sha256(text.encode()).hexdigest()[:8]
    return Request(
        command_id=command.id,
        action=command.name,
        target=f"action on {command.name} {place}",
        arguments=values | {"text": text},
        changes=changes,
        way_back=way_back or phrase(tx, "action-no-way-back"),
        asked_by=asked_by,
        is_message=True,
    )


def withdrawn_draft(tx: Tx, task: Task) -> Operation | None:
    """The message that was last offered on a task or on what it is about, if it was not sent."""
    for each in _related(tx, task):
        if offered := [one for one in operations_of(tx, each) if one.kind == JobKind.ACTION]:
            is_unsent = offered[-1].stage in (Stage.ASKED, Stage.WITHDRAWN, Stage.FAILED)
            return offered[-1] if is_unsent and Request.of(offered[-1]).is_message else None
        if each.origin is Origin.EVENT:  # Drafts further back answer older events.
            break
    return None


def _related(tx: Tx, task: Task) -> Iterator[Task]:
    """The task, then what it is about or a part of, and so on."""
    met = set()
    while task.id not in met:
        met.add(task.id)
        yield task
        task = tx.get_one(Task, task.about_id or task.parent_id or task.id)


def _text(text: str) -> str:
    text = text.replace("\r\n", "\n")
    if not 0 < len(text) <= SENT_TEXT_CHARACTERS:
        raise Refused(
            f"Give `text`: the whole message, of at most {SENT_TEXT_CHARACTERS:,} characters."
        )
    if printable(storable(text)) != text:
        raise Refused("The text holds control characters, which the owner cannot see: drop them.")
    return text


def _envelope(tx: Tx, task: Task, given: Values, earlier: Values) -> Values:
    """A mail is a reply if it goes to the one whose mail the task is about."""
    to = given.get("to", "")
    if re.fullmatch(r"[Tt]\d+", to):
        task, to, earlier = find_task(tx, to, task.goal_id), "", {}
    received = _received(tx, task, "to")
    if not (to := to or earlier.get("to") or _only(received, "to")):
        raise Refused(f"{task.name} has no one mail to reply to: give `to`, an address or a task.")
    recipients = mail_addresses(to)
    if len(recipients) > MAIL_RECIPIENTS:
        raise Refused(f"A mail goes to at most {MAIL_RECIPIENTS} addresses.")
    named = {*to.lower().split(", "), *map(str.lower, recipients)}
    theirs = (each for each in (earlier, *received) if each)
    known = next((each for each in theirs if named & {*each["to"].lower().split(", ")}), {})
    subject = given.get("subject") or known.get("subject")
    if not subject:
        raise Refused("This is no reply, so give `subject`.")
    thread = {name: known[name] for name in THREAD if known.get(name)}
    return {"to": ", ".join(recipients), "subject": one_line(subject, TITLE_CHARACTERS)} | thread


def _issue(tx: Tx, task: Task, outlet: CommentOutlet, named: str) -> Values:
    hosting = hosting_named(tx, outlet.surface)
    address = issue_address(hosting)
    if re.fullmatch(r"[Tt]\d+", named):
        task, named = find_task(tx, named, task.goal_id), ""
    number = (named or _only(_received(tx, task, "url"), "url")).removeprefix(address)
    if not re.fullmatch(r"#?[1-9][0-9]{0,9}", number):
        raise Refused(f"Give `issue`: the number of an issue of {hosting.repository}.")
    return {"issue": number.lstrip("#"), "url": address + number.lstrip("#")}


def _received(tx: Tx, task: Task, field: str) -> list[Values]:
    """How to answer the nearest events that can be answered so, newest first."""
    for each in _related(tx, task):
        if found := [one.reply for one in events_of(tx, each, LAST_EVENTS) if one.reply.get(field)]:
            return found[::-1]
    return []


def _only(received: list[Values], field: str) -> str:
    """A storm, or mail that was folded together, holds many senders, and HQ picks none."""
    values = {each[field] for each in received}
    return values.pop() if len(values) == 1 else ""
