"""What `hq up` does once, after migration and before any part serves."""

from hq_core.base.settings import Settings
from hq_core.base.storage.database import Database, Tx
from hq_core.records.budgets.allowances import daily_budget, monthly_budget, task_budget_default
from hq_core.records.budgets.money import dollars
from hq_core.records.delivery.surfaces import all_surfaces
from hq_core.records.goals.find_goal import find_goal
from hq_core.records.jobs.version_check import announce_release
from hq_core.records.team.versions import upgrade_shipped_briefs
from hq_core.rules.budgets.cool_down import try_providers_again


def open_home(settings: Settings, db: Database) -> None:
    welcomed = settings.home / ".welcomed"
    with db.write(wake=False) as tx:
        announce_release(tx)
        try_providers_again(tx)
        upgrade_shipped_briefs(tx)
        lines = [] if welcomed.exists() else _welcome(settings, tx)
    if lines:
        print(*lines, sep="\n", flush=True)
        welcomed.touch()


def _welcome(settings: Settings, tx: Tx) -> list[str]:
    """The lines that only a home's first run prints."""
    goal = find_goal(tx)
    advice = "Send the bot a repository's address, or run: hq surface add NAME PATH_OR_URL"
    return [
        f"HQ keeps its state in {settings.home}.",
        f"It spends at most {dollars(monthly_budget(tx))} a month,"
        f" {dollars(daily_budget(tx, goal))} a day on a goal,"
        f" and {dollars(task_budget_default(tx, goal))} on a task: see `hq budget`.",
        *([] if all_surfaces(tx) else [advice]),
    ]
