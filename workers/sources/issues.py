"""Finds the issues that were given to HQ, and what was said on them since."""

import hashlib
from collections.abc import Iterator, Sequence
from functools import cache

from pydantic import BaseModel

from hq_core.base.texts import render
from hq_core.model.delivery import Surface
from hq_core.model.sources import EventSource
from hq_core.records.actions.ready_made import hosting_named, issue_address, own_comments
from hq_core.records.sources.issues import Issues
from hq_core.records.sources.kinds import NewEvent
from hq_core.rules.sources.filing import store_files
from hq_core.rules.sources.polls import Found
from workers.base.job_context import JobContext
from workers.forges.connect import forge_of
from workers.forges.forge import Forge
from workers.forges.given_issues import given_issues, givers
from workers.forges.replies import AuthoredReply, CommentReply, IssueReply
from workers.sources.base_ci import new_failures
from workers.sources.issue_files import attached_files


class Cursor(BaseModel):
    # By an issue's number: how it last looked, while it is open and given to HQ.
    stamps: dict[int, str] = {}
    followed: list[int] = []  # those of them that someone with write access gave
    # By the number of each issue that was ever filed: a digest of its text, and of each comment's.
    texts: dict[int, str] = {}
    comments: dict[int, dict[int, str]] = {}
    red: list[str] = []  # the checks that fail on the base


def poll(context: JobContext, source: EventSource) -> Iterator[Found]:
    kind, cursor = Issues.of(source), Cursor(**source.cursor)
    with context.db.read() as tx:
        hosting = hosting_named(tx, kind.surface)
        surface = tx.get_one(Surface, hosting.surface_id)
    with forge_of(context.settings, surface, hosting) as forge:
        issues = given_issues(forge, kind.label, kind.assignee)
        reader = Reader(context, forge, kind)
        numbers = {issue.number for issue in issues}
        cursor.stamps = {number: was for number, was in cursor.stamps.items() if number in numbers}
        cursor.followed = [number for number in cursor.followed if number in numbers]
        for issue in issues:
            stamp = f"{issue.updated_at} {issue.comments} {_digest(issue, issue.title)}"
            is_changed = cursor.stamps.get(issue.number) != stamp
            # On Gitea, the edit of a comment leaves no mark on its issue.
            if is_changed or (issue.comments and issue.number in cursor.followed):
                events = reader.news(issue, issue_address(hosting, issue.number), cursor)
                cursor.stamps[issue.number] = stamp
                if is_changed or events:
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
        is_filed, is_followed = number in cursor.texts, number in cursor.followed
        giver = ""
        if not is_followed:
            named = givers(self._forge, number, kind.label, kind.assignee)
            if not (giver := next(filter(self._can_write, named), "")):
                return []
            cursor.followed.append(number)
        listed = self._forge.comments(number) if issue.comments else []
        was, known = cursor.texts.get(number), cursor.comments.get(number, {})
        cursor.texts[number] = digest = _digest(issue, issue.title)
        cursor.comments[number] = digests = {each.id: _digest(each) for each in listed}
        heard = self._heard(issue, address, [c for c in listed if digests[c.id] != known.get(c.id)])

        def event(
            key: str, news: str, comments: Sequence[CommentReply] = (), *, with_text: bool = True
        ) -> NewEvent:
            files, left_out = attached_files(self._forge, [*[issue] * with_text, *comments])
            values = {"news": news, "giver": giver, "comments": comments, "left_out": left_out}
            return NewEvent(
                key,
                render("sources/issue.md", issue=issue, surface=kind.surface, **values),
                f"#{number} {issue.title}",
                thread=address,
                files=store_files(self._context.db, files),
                reply={"url": address},
                may_recur=news == "back",
            )

        if not is_filed:
            return [event(address, "new", heard)]
        events = [] if is_followed else [event(address, "back")]
        # An edit can restore an earlier text, so its key holds its time too.
        if digest != was:
            events.append(event(f"{address} {issue.updated_at} {digest}", "edited"))
        for each in heard:
            key = f"{address}#{each.id} {each.updated_at} {digests[each.id]}"
            news = "edited comment" if each.id in known else "comment"
            events.append(event(key, news, [each], with_text=False))
        return events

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


def _digest(said: AuthoredReply, title: str = "") -> str:
    whole = title + said.model_dump_json(include={"body", "assets"})
    return hashlib.sha256(whole.encode()).hexdigest()[:16]
