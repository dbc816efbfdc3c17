"""Pictures, time limits, the bank and its draws, groups and accommodations."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"


def upgrade() -> None:
    _create_table(
        "images",
        _reference("course_id", "courses"),
        _required("key", sa.Text()),
        _required("media_type", sa.Text()),
        _required("content", sa.LargeBinary()),
        _required("used_at", sa.DateTime(), index=True),
        sa.UniqueConstraint("course_id", "key"),
    )
    _create_table(
        "bank_questions",
        _reference("course_id", "courses", index=True),
        _required("wording_columns", sa.JSON()),
        _required("points", sa.Double()),
        _required("title", sa.Text()),
        _required("tags", sa.JSON()),
        _required("digest", sa.Text(), index=True),
        _required("search_text", sa.Text()),
        _required("is_kept", sa.Boolean()),
    )
    _create_table(
        "student_groups",
        _reference("course_id", "courses"),
        _required("name", sa.Text()),
        sa.Column("lms_id", sa.Text()),
        sa.UniqueConstraint("course_id", "lms_id"),
    )
    _create_table(
        "group_members",
        _reference("group_id", "student_groups"),
        _reference("person_id", "people", index=True),
        sa.UniqueConstraint("group_id", "person_id"),
    )
    _create_table(
        "group_terms",
        _reference("quiz_id", "quizzes"),
        _reference("group_id", "student_groups"),
        _required("terms", sa.JSON()),
        sa.UniqueConstraint("quiz_id", "group_id"),
    )
    for table, column in [
        ("quizzes", _required("pools", sa.JSON(), server_default="{}")),
        ("quizzes", _flag("shuffles_questions")),
        ("quizzes", _flag("shuffles_options")),
        ("questions", _required("pool", sa.Text(), server_default="")),
        ("wordings", _flag("formats_passage")),
        ("wordings", _flag("keeps_order")),
        ("memberships", _flag("listed_as_learner")),
        ("memberships", _flag("named_teacher")),
        ("memberships", _flag("lms_confines")),
        ("memberships", sa.Column("teacher_confines", sa.Boolean())),
        ("memberships", _required("extra_time", sa.Double(), server_default="0")),
        ("memberships", _required("extra_days", sa.Double(), server_default="0")),
        ("launches", sa.Column("shown_group_id", sa.Integer())),
        ("participants", sa.Column("draw", sa.JSON())),
        ("participants", sa.Column("started_at", sa.DateTime())),
        ("participants", sa.Column("stopped_at", sa.DateTime())),
        ("attempts", _flag("timed_out")),
        ("attempts", sa.Column("question_ids", sa.JSON())),
        ("uploads", sa.Column("column_roles", sa.JSON())),
        ("questions", sa.Column("bank_question_id", sa.Integer(), index=True)),
    ]:
        op.add_column(table, column)


def _create_table(name: str, *columns: Any) -> None:
    key = sa.Column("id", sa.Integer(), primary_key=True)
    op.create_table(name, key, *columns, sqlite_autoincrement=True)


def _required(name: str, *details: Any, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, *details, nullable=False, **options)


def _flag(name: str) -> sa.Column[bool]:
    return _required(name, sa.Boolean(), server_default=sa.false())


def _reference(name: str, table: str, **options: Any) -> sa.Column[int]:
    key = sa.ForeignKey(f"{table}.id", ondelete="CASCADE")
    return _required(name, sa.Integer(), key, **options)
