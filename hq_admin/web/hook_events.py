"""What each sender's webhook says, as an event. None stands for one that is no news."""

import hashlib
import json
from typing import Any

from hq_core.base.plain_text import one_line
from hq_core.records.sources.kinds import NewEvent

CI = {"workflow_run", "workflow_job", "check_run", "check_suite", "status"}
FAILED = {"failure", "timed_out", "startup_failure", "error"}
SENTRY_NEWS = {"created", "unresolved", "triggered", "critical", "warning"}


def from_plain(payload: Any) -> NewEvent:
    """`key`, `title`, `text` and `thread` mean what they do in `hq send`. The rest is shown."""
    fields = dict(payload) if isinstance(payload, dict) else {"data": payload}
    key, title, text, thread = (_take(fields, name) for name in ("key", "title", "text", "thread"))
    whole = "\n\n".join(filter(None, (text, _json(fields) if fields else ""))) or title
    title = title or ("" if text else one_line(whole))
    return NewEvent(key or _digest(payload), whole, title, thread or None, may_recur=bool(key))


def from_forge(kind: str, payload: Any) -> NewEvent | None:
    """The key is the body's digest, as a delivery's id is not signed."""
    outcome = _at(payload, kind, "conclusion") or _at(payload, "state")
    if kind == "ping" or (kind in CI and str(outcome) not in FAILED):
        return None
    repository = _at(payload, "repository", "full_name")
    action, sender = _at(payload, "action"), _at(payload, "sender", "login")
    heading = " ".join(str(each) for each in (repository, kind, action) if each)
    subject = _at(payload, "issue") or _at(payload, "pull_request")
    if not (number := _at(subject, "number")):
        name = _at(payload, kind, "name") or _at(payload, "ref") or ""
        return NewEvent(_digest(payload), _json(_without_links(payload)), f"{heading} {name}")
    said = _at(payload, "comment") or _at(payload, "review") or subject
    body = _at(said, "body") or _at(said, "content") or ""
    text = f"{heading}, by {sender}\n{_at(subject, 'html_url')}\n\n{body}"
    thread = f"{repository}#{number}"
    return NewEvent(_digest(payload), text, f"{thread} {_at(subject, 'title')}", thread)


def from_sentry(resource: str, payload: Any) -> NewEvent | None:
    """An issue and its alerts share one key, which is also the key of a watch on Sentry."""
    if resource in ("installation", "comment") or str(_at(payload, "action")) not in SENTRY_NEWS:
        return None
    data = _at(payload, "data")
    subject = _at(data, "issue") or _at(data, "event") or _at(data, "error") or data
    issue = _at(data, "issue", "id") or _at(subject, "issue_id")
    title = _at(subject, "title") or _at(data, "description_title") or resource
    key = str(issue or _digest(payload))
    return NewEvent(key, _json(subject), str(title), may_recur=bool(issue))


def _at(value: Any, *path: str) -> Any:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def _take(fields: dict[str, Any], name: str) -> str:
    return str(fields.pop(name)) if isinstance(fields.get(name), str | int) else ""


def _without_links(value: Any) -> Any:
    """Most of a forge's payload is addresses in its API, which would only cost tokens."""
    if isinstance(value, list):
        return [_without_links(each) for each in value]
    if not isinstance(value, dict):
        return value
    kept = (name for name in value if name == "html_url" or not name.endswith("url"))
    return {name: _without_links(value[name]) for name in kept if value[name] is not None}


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, indent=1)


def _digest(payload: Any) -> str:
    return hashlib.sha256(json.dumps(payload, sort_keys=True).encode()).hexdigest()
