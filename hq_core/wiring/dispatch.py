"""One pass of the dispatcher: reconcile, then start what is due. The loop is elsewhere."""

from collections.abc import Callable
from datetime import datetime, timedelta

from sqlalchemy import func, select

from hq_core.base.settings import Settings
from hq_core.base.storage import preferences
from hq_core.base.storage.database import Tx
from hq_core.exchange.backup_schedule import start_backup
from hq_core.records.delivery.operations import start_operations
from hq_core.records.jobs.ended_jobs import forget_ended_jobs
from hq_core.records.jobs.recovery import extend_leases, isolated_recovery
from hq_core.records.routines.away import update_away_mode
from hq_core.rules.actions.upkeep import advance_requests
from hq_core.rules.blind_spots.walks import start_walks
from hq_core.rules.budgets.cool_down import try_providers_again
from hq_core.rules.budgets.ledger import settle_ended_runs
from hq_core.rules.budgets.shortages import lift_shortages
from hq_core.rules.delivery.freeze import start_checks
from hq_core.rules.delivery.merge_all import offer_merge_all
from hq_core.rules.delivery.merge_in_order import advance_merges_in_order, offer_merge_in_order
from hq_core.rules.delivery.obsolete_checks import end_obsolete_checks
from hq_core.rules.delivery.previews import end_obsolete_previews, start_previews
from hq_core.rules.delivery.proof_runs import end_idle_proofs, start_proofs
from hq_core.rules.forges.external_changes import resume_publishing
from hq_core.rules.forges.polls import start_polls
from hq_core.rules.goals.backlog import recall_due
from hq_core.rules.goals.outlook import start_outlooks
from hq_core.rules.goals.replies import return_replies
from hq_core.rules.mcp.calls import end_void_calls
from hq_core.rules.routines.turns import file_turns
from hq_core.rules.sources.polls import start_source_polls
from hq_core.rules.steering.governor import discount_downtime, end_due_windows, govern
from hq_core.rules.tasks.late_blockers import hold_blocked_work
from hq_core.rules.team.hires import hire
from hq_core.rules.team.obsolete_reviews import end_obsolete_reviews
from hq_core.rules.team.tacts import start_tacts
from hq_core.views.board.index_job import start_indexing
from hq_core.wiring.jobs import end_expired

SWEEP_PAUSE = timedelta(seconds=2)
REST = timedelta(seconds=10)
LONGEST_GAP = 3 * SWEEP_PAUSE

Step = Callable[[Tx, Settings], None]

# These run every two seconds, or every ten at rest, after `reconcile`.
SWEEPS: list[Step] = [
    # Money and the owner's absence come first, as they decide what may start.
    settle_ended_runs,
    lift_shortages,
    update_away_mode,
    # Then what nobody waits for any more, which frees its worker.
    advance_requests,
    end_void_calls,
    end_obsolete_checks,
    end_idle_proofs,
    end_obsolete_previews,
    end_obsolete_reviews,
    # A quiet window that has ended lets the governor act in the same pass.
    end_due_windows,
    govern,
    # These file items, which `start_tacts` hands to a producer below.
    return_replies,
    recall_due,
    file_turns,
    start_outlooks,
    # The rest depend on no other.
    start_walks,
    start_indexing,
    offer_merge_in_order,
    offer_merge_all,
    start_backup,
    start_polls,
    start_source_polls,
    forget_ended_jobs,
]
# These run after every change, and after the sweeps. Work that is nearest to a merge goes first,
# and a task with a new blocker is held before anyone is started on it.
STEPS: list[Step] = [
    start_checks,
    start_proofs,
    start_previews,
    advance_merges_in_order,
    start_operations,
    hold_blocked_work,
    start_tacts,
    hire,
]
# After HQ was down or asleep, each of these is called with the time at which it last ran.
AFTER_DOWNTIME: list[Callable[[Tx, datetime], None]] = [
    try_providers_again,
    resume_publishing,
    discount_downtime,
]


def last_pulse(tx: Tx) -> datetime | None:
    """The time up to which the dispatcher is known to have been running."""
    return preferences.PULSE.get(tx)


def set_pulse(tx: Tx, moment: datetime) -> None:
    preferences.PULSE.set(tx, moment)


def reconcile(tx: Tx, _: Settings) -> None:
    """Time in which HQ was down or asleep counts against no lease and no checkpoint."""
    last = last_pulse(tx) or tx.now
    set_pulse(tx, tx.now)
    if tx.now - last > LONGEST_GAP:
        extend_leases(tx)
        for forgive in AFTER_DOWNTIME:
            with isolated_recovery(tx, forgive.__name__):
                forgive(tx, last)
    end_expired(tx)


def rest(tx: Tx) -> None:
    """Moves the pulse ahead, so that the dispatcher's pause at rest does not count as downtime."""
    set_pulse(tx, tx.now + REST - SWEEP_PAUSE)


def discount_lock_wait(tx: Tx) -> None:
    """Time spent waiting for the write lock is not downtime.

    If it were, a frozen holder of the lock would earn a new lease by it.
    """
    waited = tx.now - tx.execute(select(func.transaction_timestamp())).scalar_one()
    if last := last_pulse(tx):
        set_pulse(tx, last + waited)


def steps(*, sweep: bool) -> list[Step]:
    return [reconcile, *SWEEPS, *STEPS] if sweep else STEPS
