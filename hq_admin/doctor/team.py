"""Roles and skills: what each costs in every request, and what keeps one from being hired."""

import re
from collections.abc import Iterator
from functools import partial

from sqlalchemy import func, select

from hq_admin.doctor.findings import Finding, Level, attempt, first_few
from hq_core.base.limits import SKILL_DESCRIPTION_CHARACTERS
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Tx
from hq_core.model.budgets import Trouble
from hq_core.model.goals import Goal
from hq_core.model.team import PRODUCER, Activity, EventKind
from hq_core.records.budgets.money import dollars
from hq_core.records.budgets.providers import CHATGPT
from hq_core.records.skills.skill_list import list_tokens, listed_skills, tokens_in
from hq_core.records.team.roles import Role, model_for, models_of
from hq_core.rules.budgets.admission import OPENING_TOKENS
from hq_core.rules.budgets.ledger import REPLY_FLOOR
from hq_core.rules.skills.library import all_skills, roles_everywhere
from hq_core.rules.team.edit_roles import known_price, require_skills_fit, skill_budget
from workers.agents.prompts import role_system

JOB_TITLE_WORDS = {
    "ceo", "cto", "cfo", "cmo", "coo", "cpo", "vp", "pm", "chief", "head", "lead", "director",
    "manager", "officer", "president", "boss", "senior", "junior", "principal", "staff",
    "intern", "engineer", "developer", "architect", "specialist", "expert", "founder",
}  # fmt: skip


def roles(tx: Tx, settings: Settings, goal_id: int | None) -> Iterator[Finding]:
    everywhere = roles_everywhere(tx)
    several = len({goal.id for goal, _ in everywhere}) > 1
    for goal, role in everywhere:
        if goal_id in (None, goal.id):
            subject = f"role {goal.name}/{role.name}" if several else f"role {role.name}"
            yield from attempt(subject, partial(_role, tx, settings, goal, role, subject))
    for trouble in tx.scalars(select(Trouble)):
        level = Level.FAULT if trouble.stopped else Level.WARNING
        what = f"The provider {trouble.provider} has been failing ({trouble.kind})."
        fix = "check its key and credit, then tap Try again in the chat or restart `hq up`."
        if trouble.provider == CHATGPT:
            fix = "check the account's plan, then run `hq login chatgpt`."
        yield Finding(level, "models", what, fix if trouble.stopped else "wait: HQ tries again.")


def _role(tx: Tx, settings: Settings, goal: Goal, role: Role, subject: str) -> Iterator[Finding]:
    listed, model = listed_skills(tx, role.skills), model_for(role, settings)
    prompt = tokens_in(role.body if role.name == PRODUCER else role_system(role))
    what = f"Its prompt is about {prompt:,} tokens, on {model}."
    if listed:
        budget = skill_budget(tx, settings, role.name, role)
        what += f" Its skill list is {list_tokens(listed):,} of them, and may be {budget:,}."
    yield Finding(Level.OK, subject, what)
    change = f"hq role set {role.name} --goal {goal.name}"
    if JOB_TITLE_WORDS.intersection(re.split("[-_]", role.name)):
        what = "It is named like a job title, which invites a model to play the part."
        fix = "add its brief again under a kind of work, such as coder, and remove this one."
        yield Finding(Level.ADVICE, subject, what, fix)
    if idle := sorted(set(role.skills) - {skill.name for skill in listed}):
        what = f"It is given {first_few(idle)}, which only you can call."
        yield Finding(Level.ADVICE, subject, what, f"leave that out of `{change} --skills`.")
    for each in sorted(models_of(role, settings)):
        opening = known_price(tx, settings, each).worst(OPENING_TOKENS, REPLY_FLOOR)
        if role.usd < opening:
            what = f"Its {dollars(role.usd)} cannot pay for a first request to {each}."
            yield Finding(Level.FAULT, subject, what, f"{change} --usd {int(opening * 4) + 1}")
    require_skills_fit(tx, settings, goal.id, role.name, role)


def skills(tx: Tx) -> Iterator[Finding]:
    if not (installed := all_skills(tx)):
        return
    given = {name for _, role in roles_everywhere(tx) for name in role.skills}
    opened = func.unnest(func.regexp_matches(Activity.text, r"/files/skills/([\w:.-]+)", "g"))
    calls = select(opened).where(
        Activity.kind == EventKind.CALL, Activity.text.contains("/files/skills/")
    )
    used = set(tx.scalars(calls.distinct()))
    yield Finding(Level.OK, "skills", f"{len(installed)} installed, {len(given)} given to roles.")
    mend = "and run `hq skill add` again."
    advice = {
        ("With no description, so no role knows when to use them", f"write one, {mend}"): [
            skill for skill in installed if not skill.description and not skill.manual_only
        ],
        ("With a description too long to give to a role", f"shorten it, {mend}"): [
            skill for skill in installed if len(skill.description) > SKILL_DESCRIPTION_CHARACTERS
        ],
        (
            "Listed in every request, and never used",
            "say in the description when to use it, or take it from the role.",
        ): [s for s in installed if s.name in given - used and not s.manual_only],
        (
            "Never used, and given to no role",
            "give it with `hq role set ROLE --skills`, call it as /name, or use `hq skill remove`.",
        ): [skill for skill in installed if skill.name not in given | used],
    }
    for (what, fix), found in advice.items():
        if found:
            yield Finding(
                Level.ADVICE, "skills", f"{what}: {first_few((s.name for s in found), 20)}.", fix
            )
