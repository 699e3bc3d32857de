"""A new role, and changes to a role: its brief, its model and what it may reach."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

from pydantic import Field

from hq_core.base.errors import Refused
from hq_core.base.limits import PROPOSED_CHARACTERS
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Tx
from hq_core.model.goals import Goal
from hq_core.records.budgets.money import dollars
from hq_core.records.chat.language import phrase
from hq_core.records.chat.proposals import dry_run, quoted, whole
from hq_core.records.team.brief import Brief, Names
from hq_core.records.team.versions import current_version, version_of
from hq_core.rules.proposals.on_a_worker import WorkersProposal
from hq_core.rules.team.edit_roles import save_role

# A new role's line names these even at their defaults.
ALWAYS_SHOWN = ("lens", "tools", "usd")


class RoleChange(WorkersProposal):
    role: str

    @abstractmethod
    def changes(self, tx: Tx) -> dict[str, Any]: ...

    def shown(self, tx: Tx, goal: Goal) -> str:
        last, new = version_of(tx, goal.id, self.role), self._brief(tx)
        old = Brief.model_validate(last.brief) if last and not last.retired else None
        if new == old:
            raise Refused(phrase(tx, "role-unchanged", role=self.role))
        key = "role-change-proposal" if old else "role-new-proposal"
        return "\n".join([phrase(tx, key, role=self.role, goal=goal.name), *_lines(tx, old, new)])

    def prepare(self, tx: Tx, settings: Settings, goal: Goal) -> None:
        with dry_run(tx):
            self.finish(tx, settings, goal)

    def finish(self, tx: Tx, settings: Settings, goal: Goal) -> str:
        save_role(tx, settings, goal.id, self.role, self._brief(tx))
        return phrase(tx, "role-saved", role=self.role)

    def _brief(self, tx: Tx) -> Brief:
        last, changes = version_of(tx, self.goal_id, self.role), self.changes(tx)
        if last is None and not {"lens", "body"} <= changes.keys():
            raise Refused(
                f"There is no role {self.role!r}. To add it, propose a `role` with lens and brief."
            )
        return Brief.of((last.brief if last else {}) | changes)


class ModelProposal(RoleChange):
    """Give a role, or the producer, another model: NAME or NAME@PROVIDER, and "" for the usual.
    effort: off, minimal, low, medium, high, xhigh or max. stronger_model takes over after two
    returns, and fallback_model while the provider is out."""

    called = "model"
    model: str | None = None
    effort: str | None = None
    stronger_model: str | None = None
    fallback_model: str | None = None

    def changes(self, tx: Tx) -> dict[str, Any]:
        return self.model_dump(include=set(self.own_fields()) - {"role"}, exclude_none=True)


class RoleProposal(ModelProposal):
    """Add a role to this goal, or change one: then give only what changes. role: its name, in
    small Latin letters. lens: what it is for, in a line. brief: its whole instructions, written to
    it. usd: what one run may cost. tools (Bash, Read, Edit, Write, Glob, Grep), skills, lookups,
    mcp and hosts are lists, and each replaces the old one. open_web lets it search and open any
    site; it then sees no surface, lookup or MCP server unless trusted_with_private_data."""

    called = "role"
    lens: str | None = None
    brief: str | None = Field(None, max_length=PROPOSED_CHARACTERS)
    usd: str | float | None = None
    tools: Names | None = None
    skills: Names | None = None
    lookups: Names | None = None
    mcp: Names | None = None
    hosts: Names | None = None
    read_only: bool | None = None
    open_web: bool | None = None
    trusted_with_private_data: bool | None = None

    def changes(self, tx: Tx) -> dict[str, Any]:
        given = super().changes(tx)
        if "brief" in given:
            given["body"] = given.pop("brief")
        return given | ({"usd": str(self.usd)} if "usd" in given else {})


class HostProposal(RoleChange):
    """Let a role's commands reach more hosts, such as api.stripe.com. Those that a surface's setup
    needs belong in its `recipe`."""

    called = "host"
    hosts: Names

    def changes(self, tx: Tx) -> dict[str, Any]:
        allowed = current_version(tx, self.goal_id, self.role).brief["hosts"]
        return {"hosts": (*allowed, *self.hosts)}


class ForRoles(WorkersProposal):
    """Something to add to HQ, which some roles of the goal get at once."""

    roles: Names = ()

    def roles_line(self, tx: Tx, key: str, names: Sequence[str]) -> str:
        for role in self.roles:  # This refuses what one of them could not be given.
            self._with(tx, role, key, names)
        return phrase(tx, "proposal-for-roles", count=len(self.roles), roles=", ".join(self.roles))

    def give(self, tx: Tx, settings: Settings, key: str, names: Sequence[str]) -> None:
        for role in self.roles:
            save_role(tx, settings, self.goal_id, role, self._with(tx, role, key, names))

    def _with(self, tx: Tx, role: str, key: str, names: Sequence[str]) -> Brief:
        if (last := current_version(tx, self.goal_id, role)).retired:
            raise Refused(f"The owner has removed the role {role}: name another.")
        return Brief.of(last.brief | {key: (*last.brief.get(key, ()), *names)})


def _lines(tx: Tx, old: Brief | None, new: Brief) -> Iterator[str]:
    for key, field in Brief.model_fields.items():
        value, was = getattr(new, key), getattr(old, key) if old else field.default
        if value != was or (old is None and key in ALWAYS_SHOWN):
            label = phrase(tx, "role-setting", setting=key)
            if key == "body":
                yield f"{label}:\n{quoted(value)}"
            else:
                yield f"{label}: {f'{_text(tx, was)} → ' if old else ''}{_text(tx, value)}"


def _text(tx: Tx, value: Any) -> str:
    if isinstance(value, bool):
        return phrase(tx, "role-setting-on" if value else "role-setting-off")
    if isinstance(value, Decimal):
        return dollars(value)
    return whole(", ".join(value) if isinstance(value, tuple) else str(value or "")) or "—"
