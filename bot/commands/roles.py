from sqlalchemy import select

from bot.commands import asked_goal, command, refuse_argument
from hq_core.base.storage.database import Tx
from hq_core.model.skills import Skill
from hq_core.records.budgets.money import dollars
from hq_core.records.chat.language import phrase, role_in_words, translated
from hq_core.records.skills.skill_list import is_available
from hq_core.records.team.roles import all_roles


@command("roles", "menu-roles")
def roles(tx: Tx, argument: str) -> str:
    refuse_argument(tx, "/roles", argument)
    goal = asked_goal(tx)
    lines = [
        phrase(
            tx,
            "role-line",
            role=_named(tx, role.name),
            lens=translated(tx, role.lens),
            usd=", ".join(filter(None, (role.model, dollars(role.usd)))),
            rules=len(role.rules),
            skills=len(role.skills),
        )
        for role in all_roles(tx, goal.id)
    ]
    offered = select(Skill.name).where(Skill.user_invocable, is_available(goal.id))
    if calls := [f"/{name.replace('-', '_')}" for name in tx.scalars(offered.order_by(Skill.name))]:
        lines += ["", phrase(tx, "roles-callable"), " ".join(calls)]
    return "\n".join(lines)


def _named(tx: Tx, role: str) -> str:
    """Commands take the role's own name, so it is shown beside its translation."""
    said = role_in_words(tx, role)
    return role if said == role else f"{said} ({role})"
