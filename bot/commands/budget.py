"""`/budget` calls no model, so it works when the money has run out."""

from decimal import Decimal

from bot.commands import asked_goal, command
from hq_core.base.errors import Refused
from hq_core.base.limits import MOST_USD
from hq_core.base.settings import load_settings
from hq_core.base.storage.database import Tx
from hq_core.model.goals import Goal
from hq_core.records.budgets.money import dollars, parse_usd
from hq_core.records.chat.language import phrase
from hq_core.records.goals.find_goal import active_goals, find_active_goal
from hq_core.records.team.brief import Brief
from hq_core.records.team.roles import all_roles
from hq_core.records.team.versions import version_of
from hq_core.rules.budgets.named import named_budget
from hq_core.rules.team.edit_roles import save_role
from hq_core.views.budgets.overview import all_budgets


@command("budget", "menu-budget")
def budget(tx: Tx, argument: str) -> str:
    words = argument.split()
    tags = [word for word in words if word.startswith("#")]
    goal = find_active_goal(tx, tags[0]) if tags else asked_goal(tx)
    if not (words := [word for word in words if word not in tags[:1]]):
        return "\n".join([*_lines(tx, goal), "", phrase(tx, "budget-how")])
    name, amount = words[0].lower(), " ".join(words[1:])
    if named := named_budget(tx, goal, name):
        named.set(usd := _usd(tx, amount))
        return phrase(tx, "budget-set", scope=named.scope, of=named.of, usd=dollars(usd))
    if (role := version_of(tx, goal.id, name)) and not role.retired:
        brief = Brief.of(role.brief | {"usd": f"{_usd(tx, amount):f}"})
        save_role(tx, load_settings(), goal.id, name, brief)
        return phrase(tx, "budget-set", scope="run", of=name, usd=dollars(brief.usd))
    raise Refused(phrase(tx, "budget-how"))


def _usd(tx: Tx, amount: str) -> Decimal:
    try:
        return parse_usd(amount, "")
    except Refused:
        raise Refused(phrase(tx, "budget-bad-amount", most=dollars(MOST_USD))) from None


def _lines(tx: Tx, goal: Goal) -> list[str]:
    active = {each.name for each in active_goals(tx)}
    lines = [
        phrase(
            tx,
            f"budget-line-{each.budget.replace(' ', '-')}",
            of=each.of,
            usd=dollars(each.usd),
            spent=dollars(each.spent or Decimal(0)),
        )
        for each in all_budgets(tx, None)
        if each.budget in ("month", "task")
        or (each.budget == "day" and each.of in active)
        or (each.budget, each.of) == ("each task", goal.name)
    ]
    roles = ", ".join(f"{role.name} {dollars(role.usd)}" for role in all_roles(tx, goal.id))
    return [*lines, phrase(tx, "budget-line-runs", of=goal.name, roles=roles)]
