"""`/budget` calls no model, so it works when the money has run out."""

from decimal import Decimal

from bot.commands import asked_goal, command
from hq_core.base.errors import Refused
from hq_core.base.limits import MOST_USD
from hq_core.base.settings import load_settings
from hq_core.base.storage.database import Tx
from hq_core.model.goals import Goal
from hq_core.records.budgets.money import dollars, parse_usd
from hq_core.records.chat.language import phrase, role_in_words, role_meant
from hq_core.records.goals.find_goal import active_goals, find_active_goal
from hq_core.records.team.brief import Brief
from hq_core.records.team.roles import all_roles
from hq_core.records.team.versions import version_of
from hq_core.rules.budgets.named import named_budget
from hq_core.rules.team.edit_roles import save_role
from hq_core.views.budgets.overview import Budget, all_budgets


@command("budget", "menu-budget")
def budget(tx: Tx, argument: str) -> str:
    words = argument.split()
    tags = [word for word in words if word.startswith("#")]
    goal = find_active_goal(tx, tags[0]) if tags else asked_goal(tx)
    if not (words := [word for word in words if word not in tags[:1]]):
        return "\n".join([*_lines(tx, goal), "", phrase(tx, "budget-how")])
    name, amount = role_meant(tx, words[0]), " ".join(words[1:])
    if named := named_budget(tx, goal, name):
        named.set(usd := _usd(tx, amount))
        return _confirmed(tx, goal, named.scope, named.of, usd)
    if (role := version_of(tx, goal.id, name)) and not role.retired:
        brief = Brief.of(role.brief | {"usd": f"{_usd(tx, amount):f}"})
        save_role(tx, load_settings(), goal.id, name, brief)
        return _confirmed(tx, goal, "run", name, brief.usd)
    raise Refused(phrase(tx, "budget-how"))


def _confirmed(tx: Tx, goal: Goal, scope: str, of: str, usd: Decimal) -> str:
    """A lone goal needs no name."""
    line = phrase(tx, "budget-set", scope=scope, of=of, usd=dollars(usd))
    is_named = scope in ("day", "each", "run") and len(active_goals(tx)) > 1
    return f"{goal.name}: {line}" if is_named else line


def _usd(tx: Tx, amount: str) -> Decimal:
    try:
        return parse_usd(amount, "")
    except Refused:
        raise Refused(phrase(tx, "budget-bad-amount", most=dollars(MOST_USD))) from None


def _lines(tx: Tx, goal: Goal) -> list[str]:
    """The month and the other goals' days, and then this goal's budgets."""
    month, *own = all_budgets(tx, goal.id)
    others = [other for other in active_goals(tx) if other is not goal]
    lines = [_line(tx, "month", month)]
    lines += [_line(tx, "other-day", all_budgets(tx, other.id)[1]) for other in others]
    lines += ["", phrase(tx, "budget-line-goal", of=goal.name)] if others else []
    lines += [
        _line(tx, each.budget.replace(" ", "-"), each)
        for each in own
        if each.budget == "task" or each.of == goal.name
    ]
    roles = (f"{role_in_words(tx, r.name)} {dollars(r.usd)}" for r in all_roles(tx, goal.id))
    return [*lines, phrase(tx, "budget-line-runs", roles=", ".join(roles))]


def _line(tx: Tx, kind: str, budget: Budget) -> str:
    usd, spent = dollars(budget.usd), dollars(budget.spent or Decimal(0))
    return phrase(tx, f"budget-line-{kind}", of=budget.of, usd=usd, spent=spent)
