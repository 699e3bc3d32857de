from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from hq_core.base.storage.base import Base


class Document(Base):
    """A file of the owner's that all goals share, such as a price list."""

    __tablename__ = "documents"
    name: Mapped[str] = mapped_column(primary_key=True)
    about: Mapped[str]
    suffix: Mapped[str]  # such as `.pdf`
    blob: Mapped[str] = mapped_column(ForeignKey("blobs.digest"))
    at: Mapped[datetime]

    @property
    def file_name(self) -> str:
        return self.name + self.suffix
