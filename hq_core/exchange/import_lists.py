"""Bringing lists in: all of them in one transaction, or nothing.

Nobody else can see or name a new task before the commit, so new tasks and the edges among them are
written with no write lock. It is taken at the end, and only if a list touches a task that exists.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import count, islice

from sqlalchemy import text

from hq_core.base.storage.database import Database, Tx
from hq_core.base.storage.locks import IMPORT_LOCK, WRITE_LOCK
from hq_core.exchange.bulk import Advance
from hq_core.exchange.known_records import MatchKind, match_records
from hq_core.exchange.new_rows import NewRows
from hq_core.exchange.records import TaskList
from hq_core.exchange.report import Report
from hq_core.model.goals import Goal
from hq_core.records.goals.find_goal import find_goal

_PREPARE = text(
    "SELECT set_config('idle_in_transaction_session_timeout', '10min', true),"
    " set_config('hq.graph_checked', 'on', true)"
)
_LOCK = text(
    "SELECT set_config('idle_in_transaction_session_timeout', '8s', true),"
    f" pg_advisory_xact_lock({WRITE_LOCK})"
)
_NUMBERS = text(
    "SELECT array_agg(nextval(sequence)) FROM generate_series(1, :count),"
    " CAST(pg_get_serial_sequence('tasks', 'id') AS regclass) AS sequence"
)
# Each task is a row in three tables.
STEPS_A_RECORD = 3
WORTH_ANALYSING = 5000

# Brings in what came with a list, such as the briefs of an export.
Extra = Callable[[Tx, Goal, Report], None]


class _DryRunRollback(Exception):
    pass


def import_lists(
    db: Database,
    goal: str | None,
    lists: Sequence[TaskList],
    *,
    dry_run: bool = False,
    advance: Advance = lambda _: None,
    extras: Mapping[str, Extra] | None = None,
) -> list[Report]:
    """A dry run does all the same and rolls back. `extras` are by their list's location."""
    distinct = {found.location: found for found in lists}.values()
    reports = [
        Report(each.location, [*each.left_out], [*each.notes], each.columns) for each in distinct
    ]
    unreal = count(-1, -1)  # a rollback would not give real numbers back
    with suppress(_DryRunRollback), db.write(lock=IMPORT_LOCK) as tx:
        tx.execute(_PREPARE)
        goal_id, arrivals = find_goal(tx, goal).id, []
        for found, report in zip(distinct, reports, strict=True):
            matches = match_records(tx, goal_id, found, report)
            new = [match for match in matches if match.fate is MatchKind.NEW]
            numbers = list(islice(unreal, len(new))) if dry_run else _task_numbers(tx, len(new))
            for match, number in zip(new, numbers, strict=True):
                match.task_id = number
            advance(STEPS_A_RECORD * (len(matches) - len(new)))
            arrivals.append(NewRows(tx, goal_id, matches, report))
            arrivals[-1].add_new(advance)
        for arrival in arrivals:
            if arrival.touches_old:
                tx.execute(_LOCK)
                arrival.add_to_old()
        for report in reports:
            if extras and report.location in extras:
                tx.execute(_LOCK)
                extras[report.location](tx, tx.get_one(Goal, goal_id), report)
        if dry_run:
            raise _DryRunRollback
    if not dry_run and sum(report.counts.total() for report in reports) >= WORTH_ANALYSING:
        # Until autovacuum came by, the dispatcher's queries would be planned for empty tables.
        with db.write_unlocked() as tx:
            tx.execute(text("ANALYZE tasks (goal_id, state, parent_id, about_id), edges"))
    return reports


def _task_numbers(tx: Tx, how_many: int) -> list[int]:
    return sorted(tx.scalar(_NUMBERS, {"count": how_many}) or ())
