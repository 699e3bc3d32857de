from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from hq_core.base.storage.base import Base, Id


class Use(StrEnum):
    READING = "reading"  # a role calls it freely, as it does a lookup
    ACTION = "action"  # each call needs the owner's tap
    OFF = "off"


class McpServer(Base):
    """How to reach it is in the vault, as any part of that may be a key."""

    __tablename__ = "mcp_servers"
    id: Mapped[Id]
    name: Mapped[str] = mapped_column(unique=True)
    shown: Mapped[str]  # its address or command, with secrets blanked
    about: Mapped[str]


class McpTool(Base):
    """A tool as its server last described it."""

    __tablename__ = "mcp_tools"
    server_id: Mapped[int] = mapped_column(
        ForeignKey("mcp_servers.id", ondelete="CASCADE"), primary_key=True
    )
    name: Mapped[str] = mapped_column(primary_key=True)
    definition: Mapped[dict[str, Any]]
    digest: Mapped[str]  # of the definition
    allowed: Mapped[str | None]  # the digest that the owner allowed
    use: Mapped[Use]
    is_listed: Mapped[bool]  # a tool that has gone keeps the owner's choice, in case it returns
