"""Runs every check. Those that wait on another machine run side by side."""

from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial

from hq_admin.connect import postgres
from hq_admin.doctor import graph, host, outside, team
from hq_admin.doctor.findings import Finding, Level, attempt, failure
from hq_core.base.errors import HQError
from hq_core.base.settings import Settings, load_settings
from hq_core.base.storage.database import Database, Tx
from hq_core.model.forges import Hosting
from hq_core.records.chat.owner import paired_owner
from hq_core.records.delivery.surfaces import all_surfaces
from hq_core.records.goals.find_goal import find_goal
from hq_core.records.team.roles import models_of
from hq_core.rules.skills.library import roles_everywhere

Check = Callable[[], str | Iterable[Finding]]
AT_ONCE = 8


def examine(goal: str | None = None, *, repair: bool = False) -> list[Finding]:
    try:
        settings = load_settings()
    except HQError as error:
        return [failure("settings", error)]
    with ExitStack() as stack, ThreadPoolExecutor(AT_ONCE) as pool:
        started: list[Future[list[Finding]]] = []

        def start(subject: str, check: Check) -> None:
            started.append(pool.submit(attempt, subject, check))

        start("sandbox", host.sandbox)
        start("disk", partial(host.disk, settings))
        try:
            connected, db = stack.enter_context(postgres(settings))
            found = [Finding(Level.OK, "database", host.schema(db))]
        except HQError as error:
            found, db = [failure("database", error)], None
        start("queue", partial(host.redis, settings))
        if db is None:
            _start_accounts(start, settings, set(), is_paired=True)
            inside = []
        else:
            inside = _inside(start, connected, db, goal, repair=repair)
        return found + [finding for future in started for finding in future.result()] + inside


def _inside(
    start: Callable[[str, Check], None],
    settings: Settings,
    db: Database,
    goal: str | None,
    *,
    repair: bool,
) -> list[Finding]:
    if repair:
        with db.write() as tx:
            graph.repair(tx)
    with db.read() as tx:
        goal_id = find_goal(tx, goal).id if goal else None
        roles = [role for each, role in roles_everywhere(tx) if goal_id in (None, each.id)]
        models = {model for role in roles for model in models_of(role, settings)}
        _start_accounts(
            start, settings, models, is_paired=bool(settings.owner_id or paired_owner(tx))
        )
        for surface in all_surfaces(tx):
            check = partial(outside.surface, settings, surface, tx.get(Hosting, surface.id))
            start(f"surface {surface.name}", check)
    checks: dict[str, Callable[[Tx], Iterable[Finding]]] = {
        "running": host.parts,
        "backups": lambda tx: host.backups(tx, settings),
        "secrets": lambda tx: host.secrets(tx, settings),
        "graph": graph.graph,
        "roles": lambda tx: team.roles(tx, settings, goal_id),
        "skills": team.skills,
    }

    def read(check: Callable[[Tx], Iterable[Finding]]) -> list[Finding]:
        with db.read() as tx:
            return list(check(tx))

    return [each for name, check in checks.items() for each in attempt(name, partial(read, check))]


def _start_accounts(
    start: Callable[[str, Check], None], settings: Settings, models: set[str], *, is_paired: bool
) -> None:
    start("telegram", partial(outside.telegram, settings, is_paired=is_paired))
    for model in sorted(models or {settings.producer_model, settings.role_model}):
        start("models", partial(outside.model, settings, model))
