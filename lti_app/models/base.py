"""The declarative base, and the column types that every table shares."""

from dataclasses import asdict, dataclass, fields
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, ClassVar

from sqlalchemy import JSON, DateTime, Dialect, Double, Enum, MetaData, Text, TypeDecorator
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column


class UtcDateTime(TypeDecorator[datetime]):
    """SQLite drops time zones, so times are stored in UTC and come back marked as such."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Terms:
    """When, how often and for how long a quiz may be taken. None sets no limit."""

    opens_at: datetime | None = None
    due_at: datetime | None = None
    locks_at: datetime | None = None
    attempts: int | None = None
    # The time limit on each attempt.
    minutes: float | None = None

    def over(self, other: "Terms") -> "Terms":
        """These terms, with the other's where these are silent."""
        return Terms(*(getattr(self, f.name) or getattr(other, f.name) for f in fields(self)))


class TermsJson(TypeDecorator[Terms]):
    impl = JSON
    cache_ok = True

    def process_bind_param(self, value: Terms | None, dialect: Dialect) -> dict[str, Any]:
        return {
            name: term.isoformat() if isinstance(term, datetime) else term
            for name, term in asdict(value or Terms()).items()
        }

    def process_result_value(self, value: dict[str, Any] | None, dialect: Dialect) -> Terms:
        terms: dict[str, Any] = {
            name: datetime.fromisoformat(term) if isinstance(term, str) else term
            for name, term in (value or {}).items()
        }
        return Terms(**terms)


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "ck": "ck_%(table_name)s_%(constraint_name)s",
        }
    )
    type_annotation_map: ClassVar = {
        str: Text,
        float: Double,
        datetime: UtcDateTime,
        Terms: TermsJson,
        StrEnum: Enum(
            StrEnum, native_enum=False, length=40, values_callable=lambda e: [m.value for m in e]
        ),
    }

    id: Mapped[int] = mapped_column(primary_key=True, sort_order=-1)

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        # SQLite would give an erased row's id to the next, and links and logs name rows by id.
        cls.metadata.tables[cls.__tablename__].dialect_kwargs["sqlite_autoincrement"] = True
