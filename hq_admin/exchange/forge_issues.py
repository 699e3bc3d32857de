"""A forge's open issues as a list."""

from hq_admin.connect import database
from hq_core.exchange.records import Record, Remark, TaskList
from hq_core.exchange.vocabulary import priority_named
from hq_core.model.tasks import DEFAULT_PRIORITY
from workers.base.git_address import address_of
from workers.forges.issues import Issue, open_issues


def read_issues(source: str) -> TaskList:
    with database() as (settings, _):
        issues = open_issues(settings, source)
    # The list gets one name however the address was written, and that name holds no token.
    address = address_of(source.rstrip("/").removesuffix("/issues"))
    assert address
    found = TaskList(f"{address.site}/{address.repository}".lower())
    for issue in issues:
        record = Record(
            place=f"issue #{issue.number}",
            title=issue.title,
            listed_as=f"#{issue.number}",
            body=issue.body,
            priority=_priority(issue),
            created_at=issue.created_at,
            comments=[Remark(said.author, said.body, said.created_at) for said in issue.comments],
            extras={"external_ref": issue.address, "created_by": issue.author}
            | ({"labels": issue.labels} if issue.labels else {}),
        )
        found.add(record, issue.number)
        record.mark = record.key
    return found


def _priority(issue: Issue) -> int:
    """Reads the priority from a label such as `P1`, `urgent` or `priority/high`."""
    words = (label.casefold().replace("priority", "").strip("/:- ") for label in issue.labels)
    ranks = [rank for word in words if (rank := priority_named(word)) is not None]
    return min(ranks, default=DEFAULT_PRIORITY)
