"""Finds the issues that were given to HQ, and what was said on them since."""

from collections.abc import Iterator
from functools import cache

from pydantic import BaseModel

from hq_core.base.texts import render
from hq_core.model.delivery import Surface
from hq_core.model.sources import EventSource
from hq_core.records.actions.ready_made import hosting_named, issue_address, own_comments
from hq_core.records.sources.issues import Issues
from hq_core.records.sources.kinds import NewEvent
from hq_core.rules.sources.polls import Found
from workers.base.job_context import JobContext
from workers.forges.connect import forge_of
from workers.forges.forge import Forge
from workers.forges.given_issues import given_issues, givers
from workers.forges.replies import CommentReply, IssueReply
from workers.sources.base_ci import new_failures


class Cursor(BaseModel):
    # By an issue's number: how it last looked, while it is open and given to HQ.
    stamps: dict[int, str] = {}
    # By the number of each issue that was ever filed: its last comment that was dealt with.
    comments: dict[int, int] = {}
    red: list[str] = []  # the checks that fail on the base


def poll(context: JobContext, source: EventSource) -> Iterator[Found]:
    kind, cursor = Issues.of(source), Cursor(**source.cursor)
    with context.db.read() as tx:
        hosting = hosting_named(tx, kind.surface)
        surface = tx.get_one(Surface, hosting.surface_id)
    with forge_of(context.settings, surface, hosting) as forge:
        issues, reader = (
            given_issues(forge, kind.label, kind.assignee),
            Reader(context, forge, kind),
        )
        numbers = {issue.number for issue in issues}
        cursor.stamps = {number: was for number, was in cursor.stamps.items() if number in numbers}
        for issue in issues:
            if cursor.stamps.get(issue.number) != (stamp := f"{issue.updated_at} {issue.comments}"):
                events = reader.news(issue, issue_address(hosting, issue.number), cursor)
                cursor.stamps[issue.number] = stamp
                yield Found(events, cursor.model_dump(mode="json"))
        events = new_failures(context, forge, surface, cursor.red) if kind.ci else []
    if (last := cursor.model_dump(mode="json")) != source.cursor:
        yield Found(events, last)


class Reader:
    def __init__(self, context: JobContext, forge: Forge, kind: Issues) -> None:
        self._context, self._forge, self._kind = context, forge, kind
        self._can_write = cache(forge.can_write)

    def news(self, issue: IssueReply, address: str, cursor: Cursor) -> list[NewEvent]:
        number, kind = issue.number, self._kind
        is_filed, is_followed = number in cursor.comments, number in cursor.stamps
        giver = ""
        if not (is_filed and is_followed):
            named = givers(self._forge, number, kind.label, kind.assignee)
            if not (giver := next(filter(self._can_write, named), "")):
                return []
        listed = self._forge.comments(number) if issue.comments else []
        new = [each for each in listed if each.id > cursor.comments.get(number, 0)]
        cursor.comments[number] = max([cursor.comments.get(number, 0), *(each.id for each in new)])
        heard = self._heard(issue, address, new)

        def event(
            key: str, template: str, *, may_recur: bool = False, **values: object
        ) -> NewEvent:
            text = render(f"sources/{template}.md", issue=issue, surface=kind.surface, **values)
            title, reply = f"#{number} {issue.title}", {"url": address}
            return NewEvent(key, text, title, address, reply=reply, may_recur=may_recur)

        if not is_filed:
            return [event(address, "issue", giver=giver, comments=heard, is_back=False)]
        back = [event(address, "issue", may_recur=True, giver=giver, comments=[], is_back=True)]
        return back * (not is_followed) + [
            event(f"{address}#{each.id}", "issue_comment", comment=each) for each in heard
        ]

    def _heard(
        self, issue: IssueReply, address: str, new: list[CommentReply]
    ) -> list[CommentReply]:
        """HQ's own comments are known by their text, as its token may be the owner's."""
        with self._context.db.read() as tx:
            own = own_comments(tx, address) if new else set()
        return [
            each
            for each in new
            if (each.body or "").strip() not in own
            if each.author == issue.author or self._can_write(each.author)
        ]
