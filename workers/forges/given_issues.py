"""The open issues that have a label or an assignee, and who gave them that."""

from typing import Any

from workers.forges.forge import Forge
from workers.forges.gitea import Gitea
from workers.forges.replies import IssueReply


def given_issues(forge: Forge, label: str, assignee: str) -> list[IssueReply]:
    """Oldest first."""
    assigned = "assigned_by" if isinstance(forge, Gitea) else "assignee"
    found = {
        raw["number"]: raw
        for name, value in (("labels", label), (assigned, assignee))
        if value
        for raw in forge.api.pages(f"{forge.root}/issues", state="open", **{name: value})
    }
    # Gitea ignores a label that the repository lacks, and lists every issue.
    return [
        IssueReply(**raw)
        for _, raw in sorted(found.items())
        if not raw.get("pull_request")
        if _has(raw.get("labels"), "name", label) or _has(raw.get("assignees"), "login", assignee)
    ]


def givers(forge: Forge, number: int, label: str, assignee: str) -> list[str]:
    """Who set the label, and who the assignee, where those stand.

    An issue form sets them in the name of whoever opens the issue, who may be anyone.
    """
    path = "timeline" if isinstance(forge, Gitea) else "events"
    last: dict[str, str] = {}
    for event in forge.api.pages(f"{forge.root}/issues/{number}/{path}"):
        who = event.get("assigner") or event.get("actor") or event.get("user") or {}
        is_taken_off = event.get("event") in ("unlabeled", "unassigned") or (
            event.get("removed_assignee") or (event.get("type") == "label" and not event["body"])
        )
        for what, field, value in (("label", "name", label), ("assignee", "login", assignee)):
            if _has([event.get(what)], field, value):
                last[what] = "" if is_taken_off else who.get("login", "")
    return [login for login in last.values() if login]


def _has(items: list[Any] | None, field: str, value: str) -> bool:
    names = (each[field] if isinstance(each, dict) else each for each in items or () if each)
    return any(name.casefold() == value.casefold() for name in names)
