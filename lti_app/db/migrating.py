"""Creating and upgrading the database."""

from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy.orm import Session

from lti_app.core.errors import Refusal
from lti_app.core.settings import Settings
from lti_app.db.database import connect

if TYPE_CHECKING:
    from alembic.config import Config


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
    options = alembic_options()
    options.attributes["settings"] = settings
    try:
        upgrade(options, "head")
    except CommandError as error:
        raise Refusal(f"The database was made by a newer Shortmark ({error}).") from error


def is_migrated(session: Session) -> bool:
    from alembic.migration import MigrationContext
    from alembic.script import ScriptDirectory

    current = MigrationContext.configure(session.connection()).get_current_revision()
    return current == ScriptDirectory.from_config(alembic_options()).get_current_head()


def knows_revision(revision: str) -> bool:
    from alembic.script import ScriptDirectory

    scripts = ScriptDirectory.from_config(alembic_options()).walk_revisions()
    return any(script.revision == revision for script in scripts)


def alembic_options() -> "Config":
    from alembic.config import Config

    # A wheel has the migrations inside this package; a checkout has them beside it.
    package = Path(__file__).parents[1]
    folder = next(p for p in (package / "migrations", package.parent / "migrations") if p.is_dir())
    options = Config()
    options.set_main_option("script_location", str(folder).replace("%", "%%"))
    return options
