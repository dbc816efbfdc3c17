"""Whether the database can take an attempt. A full or read-only one still answers every read."""

import shutil
from pathlib import Path

from sqlalchemy import text
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

from lti_app.core.clock import now
from lti_app.core.errors import Refusal
from lti_app.db.database import cause_of
from lti_app.db.rows import get_or_create
from lti_app.models import Heartbeat

MIN_FREE_BYTES = 1 << 20
_WRITE_TEST = "probe"


def require_writable(session: Session) -> None:
    """It ends the session's transaction."""
    try:
        get_or_create(session, Heartbeat, queue=_WRITE_TEST).beat_at = now()
        session.commit()
        _require_room(session)
    except DBAPIError as error:
        raise Refusal(
            f"Nothing can be saved ({cause_of(error)}). "
            "Check that the database is not read-only, and that its disk is not full."
        ) from error
    finally:
        session.rollback()


def _require_room(session: Session) -> None:
    """One row can be rewritten in place on a full disk, where a new attempt has nowhere to go."""
    url = session.connection().engine.url
    if url.get_backend_name() == "sqlite":
        folder = Path(url.database or "").resolve().parent
        if shutil.disk_usage(folder).free < MIN_FREE_BYTES:
            raise Refusal(f"The disk that holds {folder} is full. Make room on it.")
    elif session.scalar(text("SELECT has_database_privilege(current_database(), 'TEMP')")):
        # PostgreSQL does not tell its free space, but a new table needs some. It is rolled back.
        session.execute(text("CREATE TEMPORARY TABLE room AS SELECT 1"))
