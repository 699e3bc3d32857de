"""Where a task stands on the board, as SQL that queries, indexes and triggers all share."""

from enum import StrEnum

from sqlalchemy import ColumnElement, literal_column


class Lane(StrEnum):
    OWNER = "owner"  # takes its tasks from the other lanes, for as long as they wait for a person
    WORKING = "working"
    INBOX = "inbox"
    READY = "ready"
    BLOCKED = "blocked"
    BACKLOG = "backlog"
    DONE = "done"


# What was closed without ever being specified is small talk, a notice or a folded duplicate.
CONDITIONS = {
    Lane.WORKING: "state IN ('working', 'review', 'accepted')",
    Lane.INBOX: "state = 'inbox'",
    Lane.READY: "state = 'open' AND role IS NOT NULL AND unmet = 0",
    Lane.BLOCKED: "state = 'open' AND (role IS NULL OR unmet > 0)",
    Lane.BACKLOG: "state = 'backlog'",
    Lane.DONE: "state = 'done' AND (specified_at IS NOT NULL OR origin = 'import')",
}
LANE = "CASE {} END".format(
    " ".join(f"WHEN {condition} THEN '{lane}'" for lane, condition in CONDITIONS.items())
)
HELD_BY_OWNER = "(stopped OR controller = 'owner') AND state NOT IN ('done', 'cancelled')"


def holds(condition: str) -> ColumnElement[bool]:
    """The lane's condition as literal SQL.

    Postgres cannot match a partial index to a bound parameter.
    """
    return literal_column(f"({condition})")
