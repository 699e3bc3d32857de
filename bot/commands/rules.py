from bot.commands import asked_goal, command
from hq_core.base.storage.database import Tx
from hq_core.records.chat.language import phrase, role_in_words, role_meant
from hq_core.records.team.roles import all_roles, find_role
from hq_core.rules.team.rules import offer_to_drop

# Each rule is a message, and Telegram takes about one a second.
SHOWN_UNASKED = 8


@command("rules", "menu-rules")
def rules(tx: Tx, argument: str) -> str | None:
    """Each rule with a button that drops it. `/rules NAME` shows one role's."""
    goal, name = asked_goal(tx), role_meant(tx, argument)
    roles = [find_role(tx, goal.id, name)] if name else all_roles(tx, goal.id)
    found = [(role.name, rule) for role in roles for rule in role.rules]
    if not name and len(found) > SHOWN_UNASKED:
        counts = ", ".join(
            f"{role_in_words(tx, role.name)} {len(role.rules)}" for role in roles if role.rules
        )
        return phrase(tx, "rules-choose", counts=counts)
    for role_name, rule in found:
        offer_to_drop(tx, goal.id, role_name, rule, "rule-listed")
    return None if found else phrase(tx, "rules-none")
