"""Receives a file and reads it, up to the point where its preview can be shown."""

import io
import re
import zipfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import timedelta
from typing import Any
from zoneinfo import available_timezones

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from lti_app.core.clock import now
from lti_app.core.errors import Conflict, Refusal
from lti_app.core.roles import Permission
from lti_app.courses.roster import request_roster
from lti_app.db.actor import Actor
from lti_app.db.queue import Queue, wake
from lti_app.files.archive import is_zip
from lti_app.files.errors import as_refusal, check_size
from lti_app.files.images import Picture
from lti_app.files.questions import read_questions
from lti_app.files.reports import UnknownLayout, find_sheet, read_report
from lti_app.files.reports.sheets import ColumnRole, check_roles
from lti_app.imports.outlines import check_question_count, outline_columns, outline_report
from lti_app.models import Course, Quiz, Upload, UploadKind, UploadState
from lti_app.quizzes.images import keep_pictures

# A larger file is read by a worker.
READ_AT_ONCE_BYTES = 256 * 1024
ABANDONED_AFTER = timedelta(hours=24)
PERMISSIONS = {UploadKind.QUESTIONS: Permission.WRITE, UploadKind.ANSWERS: Permission.MANAGE}
_MAX_NAME_LENGTH = 120
_PICTURE = re.compile(rb"(?i)base64|\.(?:png|jpe?g|gif|webp)")


def receive(
    session: Session,
    actor: Actor,
    course: Course,
    kind: UploadKind,
    name: str,
    content: bytes,
    *,
    quiz: Quiz | None = None,
    time_zone: str = "",
) -> Upload:
    actor.require(PERMISSIONS[kind])
    name = "".join(filter(str.isprintable, name))[:_MAX_NAME_LENGTH]
    if not name:
        raise Refusal("Choose a file.")
    upload = Upload(
        course_id=course.id,
        quiz_id=quiz.id if quiz else None,
        uploader_id=actor.person.id,
        kind=kind,
        name=name,
        time_zone=time_zone if time_zone and time_zone in available_timezones() else "UTC",
        content=content,
        due_at=now(),
    )
    with as_refusal():
        check_size(content, name)
    _read_now_or_later(session, upload)
    if kind is UploadKind.ANSWERS:
        request_roster(session, course, even_if_fresh=True)
    session.add(upload)
    session.flush()
    return upload


def name_columns(
    session: Session, actor: Actor, upload: Upload, roles: Sequence[str] | None
) -> None:
    """Read a table by these roles. With None, go back to asking for them."""
    take_ready(session, actor, upload)
    if roles is not None:
        columns = (upload.outline or {}).get("columns", ())
        if len(roles) != len(columns) or not set(roles) <= set(ColumnRole):
            raise Conflict("This file's columns have been named already. Open it again.")
        with as_refusal():
            check_roles([ColumnRole(role) for role in roles], upload.name)
    upload.column_roles, upload.state = [*(roles or ())], UploadState.READING
    upload.due_at = now()
    _read_now_or_later(session, upload)


def _read_now_or_later(session: Session, upload: Upload) -> None:
    content = upload.content or b""
    # A picture of a few bytes can take a second to decode.
    if _unpacked_size(content) > READ_AT_ONCE_BYTES or _PICTURE.search(content):
        wake(session, Queue.TRAINING)
        return
    with as_refusal():
        make_ready(session, upload, *read_outline(upload))


def read_outline(upload: Upload) -> tuple[dict[str, Any], Iterable[Picture]]:
    content, name = upload.content or b"", upload.name
    if upload.kind is UploadKind.QUESTIONS:
        found = read_questions(content, name)
        check_question_count(len(found.questions), name)
        return asdict(replace(found, pictures={})), found.pictures.values()
    if upload.column_roles != []:
        with suppress(UnknownLayout):
            return asdict(outline_report(read_report(content, name, upload.column_roles), name)), ()
    return outline_columns(find_sheet(content, name)), ()


def make_ready(
    session: Session, upload: Upload, outline: dict[str, Any], pictures: Iterable[Picture]
) -> None:
    keep_pictures(session, upload.course_id, pictures)
    upload.state, upload.outline = UploadState.READY, outline
    upload.due_at, upload.tries = now() + ABANDONED_AFTER, 0


def close(upload: Upload, state: UploadState, error: str = "") -> None:
    """Delete the file, and keep the note of what became of it."""
    upload.state, upload.error = state, error
    upload.content = upload.outline = None
    is_history = upload.kind is UploadKind.ANSWERS and state is not UploadState.REFUSED
    upload.due_at = None if is_history else now() + ABANDONED_AFTER


def take_ready(session: Session, actor: Actor, upload: Upload) -> None:
    """Lock a previewed upload, so that confirming it twice imports it once."""
    actor.require(PERMISSIONS[upload.kind])
    is_ready = update(Upload).filter_by(id=upload.id, state=UploadState.READY)
    if not session.scalar(is_ready.values(tries=0).returning(Upload.id)):
        raise Conflict("This file has been imported or cancelled already.")


def cancel(session: Session, actor: Actor, upload: Upload) -> None:
    actor.require(PERMISSIONS[upload.kind])
    if upload.state not in {UploadState.READING, UploadState.REFUSED}:
        take_ready(session, actor, upload)
    session.delete(upload)


def unconfirmed(
    session: Session, course: Course, kind: UploadKind, quiz: Quiz | None
) -> Sequence[Upload]:
    waiting = [UploadState.READING, UploadState.READY, UploadState.REFUSED]
    query = select(Upload).filter_by(course_id=course.id, kind=kind, quiz=quiz)
    return session.scalars(query.where(Upload.state.in_(waiting)).order_by(Upload.id)).all()


def _unpacked_size(content: bytes) -> int:
    if len(content) > READ_AT_ONCE_BYTES or not is_zip(content):
        return len(content)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return sum(member.file_size for member in archive.infolist())
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        return len(content)  # The reader says what is wrong with it.
