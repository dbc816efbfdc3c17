"""Backups, made by each database's own means while Shortmark runs."""

import os
import re
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import URL, inspect, make_url

from lti_app.core.errors import Refusal
from lti_app.core.settings import Settings
from lti_app.core.vault import SECRET_FILE, Vault, WrongSecret
from lti_app.db.database import connect
from lti_app.db.migrating import knows_revision, require_utf8


class ToolFailed(Refusal):
    """In the words of pg_dump or pg_restore."""


def back_up(settings: Settings, file: Path) -> None:
    if file.exists():
        raise Refusal(f"{file} already exists. Choose a new name.")
    if not file.parent.is_dir():
        raise Refusal(f"There is no folder {file.parent}.")
    if not _has_tables(settings):
        raise Refusal("The database is empty. Check SHORTMARK_HOME and SHORTMARK_DATABASE_URL.")
    url = make_url(settings.database_url)
    try:
        # Moved into place when whole, so that a file of this name is always a good backup.
        with TemporaryDirectory(dir=file.parent) as folder:
            draft = Path(folder, "backup")
            if _is_sqlite(url):
                with closing(sqlite3.connect(url.database or "")) as database:
                    database.execute("VACUUM INTO ?", [str(draft)])
            else:
                _run_postgres_tool("pg_dump", "--format=custom", f"--file={draft}", url=url)
            draft.chmod(0o600)
            draft.rename(file)
    except (OSError, sqlite3.Error, ToolFailed) as error:
        raise Refusal(
            f"No backup was made ({error}). Check that {file.parent} can be written to, "
            "and that its disk has room."
        ) from error


def restore(settings: Settings, file: Path, *, needs_secret: bool = True) -> None:
    """Fill an empty database. A backup that is bad, or cannot be used here, leaves it empty."""
    if _has_tables(settings):
        raise Refusal("The database is not empty. Restore into a new one, so that nothing is lost.")
    require_utf8(settings)
    url = make_url(settings.database_url)
    revisions, sealed_keys = (_inspect_sqlite if _is_sqlite(url) else _inspect_postgresql)(file)
    if not revisions:
        raise Refusal(f"{file} is not a backup of Shortmark.")
    if not all(map(knows_revision, revisions)):
        raise Refusal(f"Nothing was restored: {file} was made by a newer Shortmark.")
    if needs_secret:
        _require_secret(settings, sealed_keys)

    try:
        if _is_sqlite(url):
            with _open(file) as backup, closing(sqlite3.connect(url.database or "")) as database:
                backup.backup(database)
        else:
            options = ["--single-transaction", "--no-owner", "--no-privileges"]
            _run_postgres_tool("pg_restore", *options, str(file.resolve()), url=url)
    except (sqlite3.Error, ToolFailed) as error:
        raise Refusal(f"Nothing was restored ({error}).") from error


def _require_secret(settings: Settings, sealed_keys: list[str]) -> None:
    try:
        for sealed in sealed_keys:
            Vault(settings).open(sealed)
    except WrongSecret:
        raise Refusal(
            "Nothing was restored: the backup needs the secret key that it was made with. Set "
            f"SHORTMARK_SECRET_KEY to it, or copy its {SECRET_FILE} into {settings.home}. If it "
            "is lost, add --new-key: no grade is lost, and Shortmark signs with a new key."
        ) from None


def _inspect_sqlite(file: Path) -> tuple[list[str], list[str]]:
    """The backup's schema revisions and its sealed signing keys."""
    try:
        with _open(file) as backup:
            revisions = backup.execute("SELECT version_num FROM alembic_version").fetchall()
            if backup.execute("PRAGMA integrity_check").fetchone() != ("ok",):
                raise Refusal(f"{file} is damaged.")
            keys = backup.execute("SELECT sealed_private_pem FROM tool_keys").fetchall()
    except sqlite3.DatabaseError as error:
        raise Refusal(f"{file} is not a whole SQLite backup of Shortmark ({error}).") from error
    return [revision for (revision,) in revisions], [key for (key,) in keys]


def _inspect_postgresql(file: Path) -> tuple[list[str], list[str]]:
    return (
        _dumped_column(file, "alembic_version", "version_num"),
        _dumped_column(file, "tool_keys", "sealed_private_pem"),
    )


def _dumped_column(file: Path, table: str, column: str) -> list[str]:
    """Read from the table's COPY statement, in which no value has a bare tab or line break."""
    options = ["--data-only", f"--table={table}", "--file=-"]
    script = _run_postgres_tool("pg_restore", *options, str(file.resolve()))
    copy = re.search(r"^COPY \S+ \((.*?)\) FROM stdin;\n(.*?)^\\\.$", script, re.M | re.S)
    if copy is None:
        return []
    place = copy[1].split(", ").index(column)
    return [row.split("\t")[place] for row in copy[2].splitlines()]


def _open(file: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(f"{file.resolve().as_uri()}?mode=ro", uri=True))


def _is_sqlite(url: URL) -> bool:
    return url.get_backend_name() == "sqlite"


def _has_tables(settings: Settings) -> bool:
    engine = connect(settings)
    # Looking into a SQLite file would create it.
    if _is_sqlite(engine.url) and not Path(engine.url.database or "").exists():
        return False
    try:
        return bool(inspect(engine).get_table_names())
    finally:
        engine.dispose()


def _run_postgres_tool(tool: str, *arguments: str, url: URL | None = None) -> str:
    """Returns what it prints."""
    environment = dict(os.environ)
    if url:
        # The password goes by the environment, where other users cannot see it.
        address = url._replace(drivername="postgresql", password=None).render_as_string()
        arguments = (f"--dbname={address}", *arguments)
        environment |= {"PGPASSWORD": url.password} if url.password else {}
    try:
        run = subprocess.run([tool, *arguments], env=environment, capture_output=True, text=True)
    except FileNotFoundError:
        raise Refusal(f"{tool} is not installed. It comes with PostgreSQL's client.") from None
    if run.returncode:
        raise ToolFailed(run.stderr.strip() or f"{tool} was stopped")
    return run.stdout
