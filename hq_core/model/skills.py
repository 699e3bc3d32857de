from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from hq_core.base.storage.base import Base


class Plugin(Base):
    __tablename__ = "plugins"
    name: Mapped[str] = mapped_column(primary_key=True)
    source: Mapped[str]
    pin: Mapped[str]
    briefs: Mapped[dict[str, Any]]  # its agents, by name
    left_out: Mapped[list[str]]
    # The MCP servers that it offers, by name. None runs until the owner adds it.
    servers: Mapped[dict[str, Any]] = mapped_column(server_default="{}")


class PluginUse(Base):
    """The plugin is switched on in this goal."""

    __tablename__ = "plugin_uses"
    plugin: Mapped[str] = mapped_column(ForeignKey("plugins.name"), primary_key=True)
    goal_id: Mapped[int] = mapped_column(ForeignKey("goals.id"), primary_key=True)


class Skill(Base):
    """An installed copy of a skill, which changes only when the owner adds the skill again."""

    __tablename__ = "skills"
    name: Mapped[str] = mapped_column(primary_key=True)  # a plugin's is `PLUGIN:NAME`
    plugin: Mapped[str | None] = mapped_column(ForeignKey("plugins.name"))
    description: Mapped[str]
    manual_only: Mapped[bool]
    user_invocable: Mapped[bool]
    files: Mapped[dict[str, Any]] = mapped_column(deferred=True)  # path -> blob
    programs: Mapped[list[str]] = mapped_column(deferred=True)  # the paths that are executable
    source: Mapped[str]
    pin: Mapped[str]  # the commit, or else a digest of the files
    added_at: Mapped[datetime]

    @property
    def entry(self) -> str:
        """The skill's line in a role's list of skills."""
        return f"- {self.name}: {self.description}" if self.description else f"- {self.name}"
