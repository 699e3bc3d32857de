"""The tables that storage itself needs. All others are in `hq_core/model/`."""

from typing import Any

from sqlalchemy import JSON
from sqlalchemy.orm import Mapped, mapped_column

from hq_core.base.storage.base import Base


class Blob(Base):
    """A file's content, stored once under its SHA-256."""

    __tablename__ = "blobs"
    digest: Mapped[str] = mapped_column(primary_key=True)
    content: Mapped[bytes]


class Preference(Base):
    """One value for the whole installation, such as the owner's language."""

    __tablename__ = "preferences"
    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[Any] = mapped_column(JSON)


class Secret(Base):
    """A value that every worker needs, encrypted with `HQ_VAULT_KEY`."""

    __tablename__ = "secrets"
    name: Mapped[str] = mapped_column(primary_key=True)
    sealed: Mapped[bytes]
