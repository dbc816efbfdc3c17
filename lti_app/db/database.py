"""Connections, migrations and the few helpers that must work alike on SQLite and PostgreSQL."""

from collections.abc import Iterable, Sequence
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from sqlalchemy import (
    ColumnElement,
    Engine,
    bindparam,
    create_engine,
    delete,
    event,
    select,
    update,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session, sessionmaker
from sqlalchemy.orm.attributes import flag_modified

from lti_app.core.clock import now
from lti_app.core.errors import Refusal
from lti_app.core.settings import Settings
from lti_app.core.vault import Vault
from lti_app.db.queue import Waker
from lti_app.models import Base, QuestionCheck, Quiz, Rehearsal, Trial

if TYPE_CHECKING:
    from alembic.config import Config

Database = sessionmaker[Session]
Row = TypeVar("Row", bound=Base)

_LOCK = update(Quiz).where(Quiz.id == bindparam("quiz_id")).values(title=Quiz.title)
_SQLITE_PRAGMAS = (
    "busy_timeout=30000",
    "journal_mode=WAL",
    "synchronous=FULL",
    "foreign_keys=ON",
    "secure_delete=ON",
)


def open_database(settings: Settings) -> Database:
    database = sessionmaker(
        connect(settings), expire_on_commit=False, info={"vault": Vault(settings)}
    )
    event.listen(database, "after_commit", Waker(settings).after_commit)
    return database


def connect(settings: Settings) -> Engine:
    # Parameters are students' answers, and must stay out of logged errors.
    engine = create_engine(settings.database_url, hide_parameters=True, pool_pre_ping=True)
    if engine.dialect.name == "sqlite":
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        event.listen(engine, "connect", _configure_sqlite)
    else:
        event.listen(engine, "do_connect", _configure_postgresql)
    return engine


def _configure_sqlite(connection: Any, _record: object) -> None:
    for pragma in _SQLITE_PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")


def _configure_postgresql(
    _dialect: object, _record: object, _arguments: object, options: dict[str, Any]
) -> None:
    options["client_encoding"] = "UTF8"


def cause_of(error: DBAPIError) -> str:
    """In the database's own words."""
    return str(error.orig).strip().partition("\n")[0]


def require_utf8(settings: Settings) -> None:
    """Any other encoding fails on some student's answer, if only for a curly apostrophe."""
    engine = connect(settings)
    if engine.dialect.name == "sqlite":
        return
    with engine.connect() as connection:
        encoding = connection.exec_driver_sql("SHOW server_encoding").scalar()
    engine.dispose()
    if encoding != "UTF8":
        raise Refusal(
            f"The database's encoding is {encoding}, and students' answers need UTF8. Make another "
            "with `createdb --encoding=UTF8 --locale=C --template=template0 NAME`, and name it in "
            "SHORTMARK_DATABASE_URL. To keep what this one holds, run `shortmark backup` first "
            "and `shortmark restore` afterwards."
        )


def migrate(settings: Settings) -> None:
    from alembic.command import upgrade
    from alembic.util import CommandError

    require_utf8(settings)
    options = _alembic_options()
    options.attributes["settings"] = settings
    try:
        upgrade(options, "head")
    except CommandError as error:
        raise Refusal(f"The database was made by a newer Shortmark ({error}).") from error


def is_migrated(session: Session) -> bool:
    from alembic.migration import MigrationContext
    from alembic.script import ScriptDirectory

    current = MigrationContext.configure(session.connection()).get_current_revision()
    return current == ScriptDirectory.from_config(_alembic_options()).get_current_head()


def knows_revision(revision: str) -> bool:
    from alembic.script import ScriptDirectory

    scripts = ScriptDirectory.from_config(_alembic_options()).walk_revisions()
    return any(script.revision == revision for script in scripts)


def _alembic_options() -> "Config":
    from alembic.config import Config

    # A wheel has the migrations inside this package; a checkout has them beside it.
    package = Path(__file__).parents[1]
    folder = next(p for p in (package / "migrations", package.parent / "migrations") if p.is_dir())
    options = Config()
    options.set_main_option("script_location", str(folder).replace("%", "%%"))
    return options


def lock_quiz(session: Session, quiz_id: int) -> None:
    """Wait for other writers to this quiz, and forget what was read before.

    Every change to a quiz's grades starts here, so the rules need not think about races. An
    UPDATE takes the lock on both databases, where SELECT FOR UPDATE would not on SQLite.
    """
    session.flush()
    session.connection().execute(_LOCK, {"quiz_id": quiz_id})
    session.expire_all()


def lock_quizzes(session: Session, quiz_ids: Iterable[int]) -> None:
    """Take several quizzes' locks in the one order that cannot deadlock: see architecture.md."""
    for quiz_id in sorted(set(quiz_ids)):
        lock_quiz(session, quiz_id)


def lock_rows(session: Session, model: type[Base], *conditions: ColumnElement[bool]) -> None:
    """Wait for other writers to these rows, by id. SQLite has one writer, so needs no order."""
    rows = select(model.id).where(*conditions).order_by(model.id)
    session.execute(rows.with_for_update(key_share=True))


def insert_if_absent(session: Session, model: type[Base], **values: Any) -> None:
    insert_those_absent(session, model, [values])


def insert_those_absent(session: Session, model: type[Base], rows: list[dict[str, Any]]) -> None:
    dialect = sqlite if session.get_bind().dialect.name == "sqlite" else postgresql
    if rows:
        session.execute(dialect.insert(model).on_conflict_do_nothing(), rows)


def update_together(rows: Sequence[Base], *columns: str) -> None:
    """Have the next flush write these columns of every row, changed or not.

    A flush starts a new statement whenever one row's changed columns differ from the last's.
    """
    for row in rows:
        for column in columns:
            flag_modified(row, column)


def delete_old(
    session: Session, model: type[QuestionCheck | Rehearsal | Trial], kept_for: timedelta
) -> None:
    is_old = model.created_at < now() - kept_for
    # Looking first spares every sweep SQLite's write lock.
    if session.scalar(select(model.id).where(is_old).limit(1)):
        session.execute(delete(model).where(is_old))


def get_or_create(session: Session, model: type[Row], **key: Any) -> Row:
    """The row with this unique key, even if another process creates it at the same moment."""
    query = select(model).filter_by(**key)
    if row := session.scalar(query):
        return row
    insert_if_absent(session, model, **key)
    return session.scalars(query).one()
