"""One case on its way down the real path, from the request to the verdict."""

import hashlib
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import timedelta
from decimal import Decimal

from hq_admin.trial import stand_in
from hq_admin.trial.judge import described, judge
from hq_admin.trial.record import Attempt, Case, Trial, Verdict
from hq_admin.trial.stage import Owners, Stage, open_stage
from hq_admin.trial.team import Team
from hq_core.base.errors import Unavailable
from hq_core.base.plain_text import ending
from hq_core.base.storage.database import CHANGED
from hq_core.base.storage.listener import Listener
from hq_core.base.storage.locks import LEDGER_LOCK
from hq_core.records.budgets.allowances import today
from hq_core.records.budgets.money import ZERO
from hq_core.records.budgets.plan import SignIn, store_sign_in
from hq_core.records.jobs.hosts import present_hosts, unregister_host
from hq_core.records.jobs.leases import is_any_job_live
from hq_core.rules.budgets.cool_down import try_providers_again
from hq_core.rules.budgets.trials import hold_money, release_money
from hq_core.wiring.dispatch import SWEEP_PAUSE
from workers.base.git_command import Git
from workers.models.plan_tokens import access_token
from workers.processes.dispatcher import take_steps, warm_up
from workers.processes.job_runner import host_name
from workers.processes.queues import connect_redis, enqueue_waiting
from workers.sandbox.scratch import remove


def run_case(owners: Owners, trial: Trial, team: Team, case: Case, budget: Decimal) -> None:
    attempt = trial.attempt(team.name, case)
    name = hashlib.sha256(f"{team.name} {case.commit}".encode()).hexdigest()[:8]
    with open_stage(owners, name, case.parent, [case.parent, case.commit], team) as stage:
        if stage.is_new:
            # Whatever a lost stage had spent stays in the ledger as it is.
            attempt = trial.attempts[team.name][case.commit] = Attempt()
        attempt.budget, attempt.verdict = budget, None
        with _paid_for(stage, trial, team, attempt):
            unfinished = _follow(stage, team, case, attempt)
        attempt.verdict, attempt.reason = unfinished or _verdict(stage, case)
        with owners.db.write_unlocked() as tx:
            trial.save(tx)
    if attempt.verdict is not Verdict.OUT_OF_MONEY:  # which goes on if it is given more
        remove(stage.settings.home)


@contextmanager
def _paid_for(stage: Stage, trial: Trial, team: Team, attempt: Attempt) -> Iterator[None]:
    """While the stage runs, the owner's ledger holds all that it can spend."""
    _settle(stage, trial, attempt)
    with stage.owners.db.write(lock=LEDGER_LOCK, wake=False) as tx:
        most = max(ZERO, attempt.budget - attempt.usd) if team.paid_models else ZERO
        attempt.hold = hold_money(tx, team.goal.id, (*team.paid_models, team.model)[0], most)
        trial.save(tx)
    try:
        yield
    finally:
        _settle(stage, trial, attempt)


def _settle(stage: Stage, trial: Trial, attempt: Attempt) -> None:
    if attempt.hold is None:
        return
    with stage.db.read() as tx:
        spent = stand_in.spending(tx)
        attempt.rounds, attempt.questions = stand_in.rounds(tx), stand_in.questions_asked(tx)
    with stage.owners.db.write(lock=LEDGER_LOCK, wake=False) as tx:
        since = {model: usd - attempt.spent.get(model, ZERO) for model, usd in spent.items()}
        release_money(tx, attempt.hold, since)
        attempt.hold, attempt.spent = None, spent
        trial.save(tx)


def _follow(stage: Stage, team: Team, case: Case, attempt: Attempt) -> tuple[Verdict, str] | None:
    """Is the stage's dispatcher, and so knows when a pass has found nothing more to start."""
    db, funded_on, token = stage.db, None, ""
    # The providers' settings are in the owner's home.
    rules = stage.owners.settings.model_copy(update={"backups_kept": 0})
    with db.write() as tx:
        unregister_host(tx, host_name(stage.settings))
        try_providers_again(tx)
        stand_in.begin(tx, case)
    with stage.workers() as (settings, pool), closing(Listener(db, CHANGED)) as changes:
        warm_up()
        redis, counted_to = connect_redis(settings), None
        while pool.poll() is None:
            if team.uses_plan:
                token = _lend_sign_in(stage, token)
            with db.write(wake=False) as tx:
                if funded_on != today(tx):
                    funded_on = today(tx)
                    stand_in.fund(tx, attempt.budget)
                if question := stand_in.next_question(tx):
                    stand_in.respond(tx, question)
                is_up = bool(present_hosts(tx))
                was_still = not is_any_job_live(tx) and not stand_in.is_pausing(tx)
            if is_up:
                attempt.seconds += time.monotonic() - counted_to if counted_to else 0
                counted_to = time.monotonic()
                take_steps(db, rules, sweep=True)
                enqueue_waiting(db, redis, again=True)
                with db.read() as tx:
                    stand_in.require_no_outage(tx)
                    if was_still and not is_any_job_live(tx) and not stand_in.next_question(tx):
                        return stand_in.why_unfinished(tx)
                    if stand_in.is_past(tx, attempt.budget):
                        return Verdict.OUT_OF_MONEY, ""
            changes.wait(SWEEP_PAUSE.total_seconds() / 2)
    log = ending((stage.settings.home / "log").read_text(errors="replace").strip(), 1000)
    raise Unavailable(f"The trial's workers ended: {log}")


def _lend_sign_in(stage: Stage, lent: str) -> str:
    """A refresh token works once, so only the owner's HQ has it, and renews the access token."""
    token = access_token(stage.owners.db, stage.owners.settings)
    if token != lent:
        with stage.db.write_unlocked() as tx:
            sign_in = SignIn(
                oauth_api="", client_id="", access_token=token, refresh_token="",
                expires_at=tx.now + timedelta(days=1),
            )  # fmt: skip
            store_sign_in(tx, stage.settings, sign_in)
    return token


def _verdict(stage: Stage, case: Case) -> tuple[Verdict, str]:
    solution = Git(stage.repository)("rev-parse", "HEAD").text
    if solution == case.parent:
        with stage.db.read() as tx:
            return Verdict.UNFINISHED, f"Nothing was changed. {stand_in.last_said(tx)}".strip()
    failed = judge(stage, case, solution)
    return (Verdict.WRONG, described(failed)) if failed else (Verdict.SOLVED, "")
