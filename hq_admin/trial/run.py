"""`hq trial`, from picking the cases to the report. What it says on the way goes to stderr."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal

import click

from hq_admin.accounts.first_run import require_accounts
from hq_admin.connect import database
from hq_admin.output import echo_json
from hq_admin.servers.locks import lock_file, try_lock
from hq_admin.trial import report
from hq_admin.trial.attempts import run_case
from hq_admin.trial.history import candidates
from hq_admin.trial.judge import why_no_case
from hq_admin.trial.record import Case, Trial
from hq_admin.trial.stage import Owners, empty_setup_cache, open_stage
from hq_admin.trial.team import Team
from hq_core.base.errors import HQError, Refused
from hq_core.base.limits import TRIAL_TRIES
from hq_core.base.logs import start_logging
from hq_core.base.plain_text import printable
from hq_core.records.budgets.money import dollars
from hq_core.records.delivery.path_kinds import PathKinds
from hq_core.records.delivery.surfaces import find_surface, recipe_of
from hq_core.records.goals.find_goal import find_active_goal
from workers.sandbox.probe import require_sandbox
from workers.sandbox.scratch import remove
from workers.workspace.mirrors import fetch_base

GO_ON = "The same command goes on from here."


@dataclass(frozen=True)
class Wish:
    commits: int
    usd_each: Decimal
    model: str | None
    producer_model: str | None
    goal: str | None
    again: bool
    yes: bool
    as_json: bool


def run_trial(name: str, wish: Wish) -> None:
    start_logging("trial", quiet=True)
    for stop in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop) is not signal.SIG_IGN:  # as SIGHUP is under nohup
            signal.signal(stop, signal.default_int_handler)
    require_sandbox()
    with database() as (settings, db):
        require_accounts(settings, "model_key")
        with db.read() as tx:
            owners = Owners(settings, db, find_surface(tx, name))
            goal = find_active_goal(tx, wish.goal)
            team = Team.of(tx, settings, goal, wish.model, wish.producer_model)
        with _one_at_a_time(owners):
            trial = _open_trial(owners, wish.again)
            cases = _pick_cases(owners, trial, wish.commits)
            due = [c for c in cases if trial.attempt(team.name, c).is_due(wish.usd_each)]
            if due:
                _ask(team, due, wish)
            try:
                for number, case in enumerate(due, 1):
                    _tell(f"{number} of {len(due)}: {report.heading(case)}")
                    run_case(owners, trial, team, case, wish.usd_each)
                    _tell(f"  {trial.attempt(team.name, case).verdict}")
            except KeyboardInterrupt:
                raise Refused(f"The trial is stopped. {GO_ON}") from None
            except HQError as failure:
                raise Refused(f"{failure} {GO_ON}") from None
            finally:
                if wish.as_json:
                    echo_json({"surface": name} | report.as_json(trial, cases, team.name))
                else:
                    report.show(trial, cases, team.name)
            empty_setup_cache(owners)


@contextmanager
def _one_at_a_time(owners: Owners) -> Iterator[None]:
    with lock_file(owners.folder.with_suffix(".lock")) as lock:
        if not try_lock(lock):
            raise Refused(f"A trial of {owners.surface.name} is under way: wait for it to end.")
        yield


def _open_trial(owners: Owners, again: bool) -> Trial:
    surface = owners.surface
    if not recipe_of(surface).checks:
        raise Refused(
            f"{surface.name} has no checks to judge by: `hq surface set {surface.name} --check`."
        )
    if surface.setup_failure:
        raise Refused(
            f"The setup of {surface.name} fails ({surface.setup_failure}): "
            f"see `hq surface check {surface.name}`."
        )
    head = fetch_base(owners.db, owners.settings, surface)[1]
    with owners.db.read() as tx:
        trial = Trial.load(tx, surface.id)
    # A search that found nothing starts over, as the owner may have mended the recipe since.
    if trial and trial.cases and not again:
        owners.mirror.ensure(trial.head)
        return trial
    remove(owners.folder)
    return Trial(surface_id=surface.id, head=head)


def _pick_cases(owners: Owners, trial: Trial, wanted: int) -> list[Case]:
    found = candidates(owners.mirror, trial.head, PathKinds(recipe_of(owners.surface)))
    left = [case for case in found[: TRIAL_TRIES * wanted] if case.commit not in trial.examined]
    if left and len(trial.cases) < wanted:
        _tell("Looking for commits whose tests fail before and pass after. This calls no model.")
        needed = [commit for case in left for commit in (case.commit, case.parent)]
        remove(owners.folder / "picking")
        with open_stage(owners, "picking", trial.head, needed) as stage:
            while left and len(trial.cases) < wanted:
                why = why_no_case(stage, case := left.pop(0))
                _tell(f"  {report.heading(case)}: {f'left out, as {why}' if why else 'kept'}")
                trial.examined.append(case.commit)
                trial.cases += [] if why else [case]
                with owners.db.write_unlocked() as tx:
                    trial.save(tx)
        remove(stage.settings.home)
    if not trial.cases:
        name = owners.surface.name
        raise Refused(
            f"No recent commit of {name} changes code, and tests that fail without it: "
            f"see that `hq surface set {name}` has the right --check and --tests."
        )
    return trial.cases[:wanted]


def _ask(team: Team, due: list[Case], wish: Wish) -> None:
    most = dollars(wish.usd_each * len(due))
    count = f"{len(due)} commit{'s' if due[1:] else ''}"
    _tell(f"{team.name} will try {count}, for at most {most}: {dollars(wish.usd_each)} each.")
    if team.paid_models:
        _tell(f"That counts against today's budget of {team.goal.name}, and the month's.")
    if not wish.yes:
        click.confirm("Go on?", abort=True, err=True)


def _tell(text: str) -> None:
    click.echo(printable(text), err=True)
