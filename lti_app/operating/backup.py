"""Backups, made by each database's own means while Shortmark runs."""

import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import URL, inspect, make_url

from lti_app.database import connect
from lti_app.errors import Refusal
from lti_app.settings import Settings


def back_up(settings: Settings, file: Path) -> None:
    if file.exists():
        raise Refusal(f"{file} already exists. Choose a new name.")
    if not file.parent.is_dir():
        raise Refusal(f"There is no folder {file.parent}.")
    if not _has_tables(settings):
        raise Refusal("The database is empty. Check SHORTMARK_HOME and SHORTMARK_DATABASE_URL.")
    url = make_url(settings.database_url)
    # Moved into place when whole, so that a file of this name is always a good backup.
    with TemporaryDirectory(dir=file.parent) as folder:
        draft = Path(folder, "backup")
        if url.get_backend_name() == "sqlite":
            with closing(sqlite3.connect(url.database or "")) as database:
                database.execute("VACUUM INTO ?", [str(draft)])
        else:
            _run_postgres_tool(url, "pg_dump", "--format=custom", f"--file={draft}")
        draft.chmod(0o600)
        draft.rename(file)


def restore(settings: Settings, file: Path) -> None:
    """Fill an empty database. A bad backup leaves it empty."""
    if _has_tables(settings):
        raise Refusal("The database is not empty. Restore into a new one, so that nothing is lost.")
    url = make_url(settings.database_url)
    if url.get_backend_name() != "sqlite":
        options = ["--single-transaction", "--no-owner", "--no-privileges"]
        _run_postgres_tool(url, "pg_restore", *options, str(file.resolve()))
        return
    try:
        with closing(sqlite3.connect(f"{file.resolve().as_uri()}?mode=ro", uri=True)) as backup:
            backup.execute("SELECT version_num FROM alembic_version")
            if backup.execute("PRAGMA integrity_check").fetchone() != ("ok",):
                raise Refusal(f"{file} is damaged.")
            with closing(sqlite3.connect(url.database or "")) as database:
                backup.backup(database)
    except sqlite3.DatabaseError as error:
        raise Refusal(f"{file} is not a whole SQLite backup of Shortmark ({error}).") from error


def _has_tables(settings: Settings) -> bool:
    engine = connect(settings)
    try:
        return bool(inspect(engine).get_table_names())
    finally:
        engine.dispose()


def _run_postgres_tool(url: URL, tool: str, *arguments: str) -> None:
    # The password goes by the environment, where other users cannot see it.
    address = url._replace(drivername="postgresql", password=None).render_as_string()
    environment = {**os.environ, **({"PGPASSWORD": url.password} if url.password else {})}
    try:
        run = subprocess.run(
            [tool, f"--dbname={address}", *arguments],
            env=environment,
            capture_output=True,
            text=True,
        )
    except FileNotFoundError:
        raise Refusal(f"{tool} is not installed. It comes with PostgreSQL's client.") from None
    if run.returncode:
        raise Refusal(run.stderr.strip())
