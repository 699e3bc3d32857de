from sqlalchemy.orm import Mapped, mapped_column

from hq_core.storage.base import Base, Id


class Goal(Base):
    __tablename__ = "goals"
    id: Mapped[Id]
    name: Mapped[str] = mapped_column(unique=True)
    purpose: Mapped[str] = mapped_column(server_default="")
    paused: Mapped[bool] = mapped_column(server_default="false")
