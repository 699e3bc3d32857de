from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from hq_core.storage.base import Base, Id, guard


class Words(Base):
    """One text of the owner's, as sent. An edit is another row."""

    __tablename__ = "words"
    id: Mapped[Id]
    task_id: Mapped[int] = mapped_column(ForeignKey("tasks.id"), index=True)
    text: Mapped[str]
    at: Mapped[datetime]


guard(
    """
    CREATE FUNCTION refuse_change() RETURNS trigger AS $$
    BEGIN RAISE check_violation USING MESSAGE = 'the words of the owner are never changed'; END
    $$ LANGUAGE plpgsql
    """,
    "CREATE TRIGGER unchanged BEFORE UPDATE OR DELETE ON words"
    " FOR EACH ROW EXECUTE FUNCTION refuse_change()",
)
