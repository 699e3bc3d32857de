"""Which skills a role is told of, and how long that list may be. It is never cut to fit."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, exists, select

from hq_core.base.errors import Refused
from hq_core.base.limits import SKILL_DESCRIPTION_CHARACTERS
from hq_core.base.storage.database import Tx
from hq_core.model.skills import PluginUse, Skill

BYTES_A_TOKEN = 4
# A model's context counts as no more than this, unless the role may use more of it.
USUAL_CONTEXT = 200_000


def is_available(goal_id: int) -> ColumnElement[bool]:
    switched_on = exists().where(PluginUse.plugin == Skill.plugin, PluginUse.goal_id == goal_id)
    return Skill.plugin.is_(None) | switched_on


def listed_skills(tx: Tx, names: Sequence[str]) -> Sequence[Skill]:
    """The skills in a role's list. A manual-only skill is left out, even if the role has it."""
    if not names:
        return ()
    given = select(Skill).where(Skill.name.in_(names), ~Skill.manual_only)
    return tx.scalars(given.order_by(Skill.name)).all()


def tokens_in(text: str) -> int:
    """An estimate. Bytes are fairer than characters to text that is not English."""
    return -(-len(text.encode(errors="replace")) // BYTES_A_TOKEN)


def list_tokens(skills: Sequence[Skill]) -> int:
    return tokens_in("".join(f"{skill.entry}\n" for skill in skills))


def list_budget(context_window: int, context_tokens: int) -> int:
    return min(context_window, max(USUAL_CONTEXT, context_tokens)) // 100


def require_room(role: str, skills: Sequence[Skill], budget: int) -> None:
    for skill in skills:
        if len(skill.description) > SKILL_DESCRIPTION_CHARACTERS:
            raise Refused(
                f"The description of {skill.name} has {len(skill.description):,} characters, and "
                f"an entry in {role}'s list may have {SKILL_DESCRIPTION_CHARACTERS:,}: "
                "shorten it, or put the skill behind a router, a skill whose SKILL.md points into "
                "references/."
            )
    if (tokens := list_tokens(skills)) > budget:
        longest = sorted(skills, key=lambda skill: -len(skill.entry))[:5]
        raise Refused(
            f"{len(skills)} skills would take about {tokens:,} tokens in {role}'s list, and it has "
            f"{budget:,}, which is 1% of its context. Give it fewer, or make a router: one skill "
            "whose SKILL.md says which file in references/ to read for what. The longest are "
            f"{', '.join(skill.name for skill in longest)}."
        )
