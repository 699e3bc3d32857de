"""What all tables share."""

import re
from datetime import datetime
from decimal import Decimal
from enum import Enum, StrEnum
from textwrap import dedent
from typing import Annotated, Any, TypeVar

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import ARRAY, JSON
from sqlalchemy.orm import DeclarativeBase, mapped_column

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(text: str) -> str:
    """Postgres holds neither NUL nor half a surrogate pair, and a command's output can."""
    return _UNSTORABLE.sub("\ufffd", text)


class AnyText(sa.TypeDecorator[str]):
    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: sa.Dialect) -> str | None:
        return value and storable(value)


E = TypeVar("E", bound=StrEnum)


class EnumText(sa.TypeDecorator[E]):
    """An enum with no CHECK constraint, so that a new member needs no migration."""

    impl = sa.Text
    cache_ok = True

    def __init__(self, members: type[E]) -> None:
        super().__init__()
        self.members = members

    def process_bind_param(self, value: E | None, dialect: sa.Dialect) -> str | None:
        return value and self.members(value).value

    def process_result_value(self, value: str | None, dialect: sa.Dialect) -> E | None:
        return None if value is None else self.members(value)


Id = Annotated[int, mapped_column(sa.BigInteger, sa.Identity(), primary_key=True)]


class Base(DeclarativeBase):
    metadata = sa.MetaData(
        naming_convention={
            "ix": "%(table_name)s_%(column_0_N_name)s_index",
            "uq": "%(table_name)s_%(column_0_N_name)s_unique",
            "ck": "%(table_name)s_%(constraint_name)s",
            "fk": "%(table_name)s_%(column_0_name)s_reference",
            "pk": "%(table_name)s_key",
        }
    )
    type_annotation_map = {  # noqa: RUF012
        int: sa.BigInteger,
        str: AnyText,
        datetime: sa.DateTime(timezone=True),
        Decimal: sa.Numeric(18, 9),
        # JSON and not JSONB, which refuses an escaped NUL.
        dict[str, Any]: JSON,
        list[Any]: JSON,
        list[str]: ARRAY(AnyText),
        Enum: sa.Enum(
            Enum,
            native_enum=False,
            create_constraint=True,
            length=20,
            values_callable=lambda kind: [member.value for member in kind],
        ),
    }


def guard(*statements: str) -> None:
    """Registers SQL, such as a trigger, that runs once the tables exist."""
    for statement in statements:
        sa.event.listen(Base.metadata, "after_create", sa.DDL(dedent(statement)))  # type: ignore[no-untyped-call]
