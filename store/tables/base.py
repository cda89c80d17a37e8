"""The column types and the shape that the tables share."""

import json
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import BigInteger, Boolean, Column, Dialect, ForeignKey, MetaData, Table, Text, TypeDecorator
from sqlalchemy.schema import SchemaItem

metadata = MetaData()

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TICK = timedelta(microseconds=1)
_compact = json.JSONEncoder(separators=(",", ":")).encode


class Moment(TypeDecorator[datetime]):
    """Microseconds since the epoch, which sort and compare alike on both databases."""

    impl = BigInteger
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> int | None:
        return None if value is None else (value - EPOCH) // _TICK

    def process_result_value(self, value: int | None, dialect: Dialect) -> datetime | None:
        return None if value is None else EPOCH + value * _TICK


class Json(TypeDecorator[Any]):
    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Dialect) -> str:
        return _compact(value)

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return None if value is None else json.loads(value)


def _column(name: str, type_: Any, key: bool, null: bool) -> Column[Any]:
    return Column(name, type_, primary_key=key, nullable=null, autoincrement=False)


def words(name: str, *, key: bool = False, null: bool = False) -> Column[str]:
    return _column(name, Text, key, null)


def number(name: str, *, key: bool = False, null: bool = False) -> Column[int]:
    return _column(name, BigInteger, key, null)


def moment(name: str, *, null: bool = False) -> Column[datetime]:
    return _column(name, Moment, False, null)


def flag(name: str) -> Column[bool]:
    return _column(name, Boolean, False, False)


def document(name: str) -> Column[Any]:
    return _column(name, Json, False, False)


def company_table(name: str, *items: SchemaItem) -> Table:
    """A table whose primary key starts with the company. `Tx` fills that column in, and filters by it."""
    return Table(name, metadata, Column("company", Text, ForeignKey("companies.id"), primary_key=True), *items)
