"""The worker's part in an import. Safe to run twice, or to kill at any point."""

import logging
import time
from datetime import UTC, datetime, timedelta
from uuid import uuid4
from zoneinfo import ZoneInfo

from sqlalchemy.orm import Session

from lti_app.core.clock import now
from lti_app.core.roles import Role
from lti_app.db.actor import Actor
from lti_app.db.database import Database
from lti_app.db.leases import Backlog, Lease, LeaseLost
from lti_app.db.locks import lock_quiz
from lti_app.files.errors import FileError
from lti_app.files.reports import read_report
from lti_app.files.reports.times import parse_time
from lti_app.files.reports.types import ReportAttempt
from lti_app.grades.attempts import add_attempt
from lti_app.grades.history import record
from lti_app.grades.numbering import keeping_draft
from lti_app.grades.settling import settle
from lti_app.imports import uploads
from lti_app.imports.outlines import IDENTIFIERS, AttemptOutline, outline_report
from lti_app.imports.recognising import FileStudent, students_with_new_attempts
from lti_app.imports.students import participant_for, put_in_order
from lti_app.models import ImportedAttempt, ImportedStudent, Upload, UploadState, Wording

log = logging.getLogger(__name__)

UPLOADS = Backlog(Upload, Upload.due_at, timedelta(minutes=1), Upload.tries)
MAX_TRIES = 4
# Answers are stored a few at a time, so that students submitting meanwhile hardly wait.
STORE_AT_ONCE = 40
# SQLite does not queue writers, so one that never paused would starve the others.
PAUSE_SECONDS = 0.05
# After this long the worker's other work gets a turn.
TURN_SECONDS = 30.0
# Nobody is matched to a roster that is still being read.
_CAN_START = (Upload.state != UploadState.STORING) | Upload.course.has(roster_due_at=None)


def import_next(database: Database) -> bool:
    """Read, store or delete one upload that is due. Returns whether there was one."""
    with database() as session:
        if (lease := UPLOADS.claim_next(session, _CAN_START)) is None:
            return False
        session.commit()
        try:
            _Import(session, lease).run()
            session.commit()
        except LeaseLost:
            pass
        except Exception:
            log.exception("Upload %d failed, and will be tried again", lease.row_id)
    return True


class _Import:
    """Each write begins by renewing the lease, which locks the upload."""

    def __init__(self, session: Session, lease: Lease[Upload]) -> None:
        self.session, self.lease, self.upload = session, lease, lease.row

    def run(self) -> None:
        if self.upload.state is UploadState.READING:
            self._read()
        elif self.upload.state is UploadState.STORING:
            self._store()
        else:
            self.lease.renew(self.session)
            self.session.delete(self.upload)

    def _read(self) -> None:
        upload = self.upload
        try:
            if upload.tries > MAX_TRIES:
                raise FileError(upload.name, "Shortmark failed to read it; try it in smaller parts")
            outline, pictures = uploads.read_outline(upload)
        except FileError as error:
            self.lease.renew(self.session)
            uploads.close(upload, UploadState.REFUSED, f"{error}.")
        else:
            self.lease.renew(self.session)
            uploads.make_ready(self.session, upload, outline, pictures)

    def _store(self) -> None:
        """Each turn plans afresh, and finds that what earlier turns stored is no longer new."""
        session, upload = self.session, self.upload
        if upload.tries > MAX_TRIES:
            self.lease.renew(self.session)
            error = "Shortmark failed part of the way. Import the file again to add the rest."
            uploads.close(upload, UploadState.STOPPED, error)
            return

        started = time.monotonic()
        rows, todo, counts = self._plan()
        # Planning a huge file must not take up most of each turn.
        turn_ends = time.monotonic() + max(TURN_SECONDS, 5 * (time.monotonic() - started))
        todo.reverse()
        while True:
            assert upload.quiz_id
            self.lease.renew(self.session)
            lock_quiz(session, upload.quiz_id)
            upload.to_add, upload.known, upload.unasked = counts
            stored = 0
            while todo and stored < STORE_AT_ONCE:
                stored += self._add(todo.pop(), rows)
            upload.tries = 0
            if not todo:
                uploads.close(upload, UploadState.DONE)
                return
            if time.monotonic() > turn_ends:
                upload.due_at = now()
                return
            session.commit()
            time.sleep(PAUSE_SECONDS)

    def _plan(self) -> tuple[dict[int, ReportAttempt], list[FileStudent], tuple[int, int, int]]:
        """The report's rows, who is still to be stored, and attempts to add, known and unasked."""
        upload = self.upload
        report = read_report(upload.content or b"", upload.name, upload.column_roles)
        rows = {attempt.row: attempt for attempt in report.attempts}
        finished = outline_report(report, upload.name).attempts
        students = students_with_new_attempts(self.session, upload.course, upload.quiz, finished)
        new = sum(len(student.attempts) for student in students)
        assert upload.quiz
        ids = {question.id for question in upload.quiz.questions}
        keys = {key for key, question_id in upload.chosen.items() if question_id in ids}
        for student in students:
            student.attempts = [
                attempt
                for attempt in student.attempts
                if any(answer.question_key in keys for answer in rows[attempt.row].answers)
            ]
        asked = sum(len(student.attempts) for student in students)
        todo = [student for student in students if student.attempts]
        counts = (upload.added + asked, len(finished) - new - upload.added, new - asked)
        return rows, todo, counts

    def _add(self, student: FileStudent, rows: dict[int, ReportAttempt]) -> int:
        """Store one student's new attempts. Returns the number of answers."""
        session, upload = self.session, self.upload
        imported = student.earlier or self._enter(student, rows[student.attempts[0].row])
        for name in IDENTIFIERS:
            setattr(imported, name, getattr(imported, name) or getattr(student.identity, name))
        participant = imported.participant
        uploader = Actor(upload.uploader, Role.TEACHER)
        count = 0
        with keeping_draft(session, participant):
            for outline in sorted(student.attempts, key=lambda attempt: attempt.number or 0):
                answers = self._answers(rows[outline.row])
                attempt = add_attempt(
                    session,
                    participant,
                    answers,
                    submission_key=f"import:{uuid4().hex}",
                    submitted_at=self._time_of(outline),
                    in_background=True,
                    is_imported=True,
                )
                session.add(
                    ImportedAttempt(
                        attempt_id=attempt.id,
                        imported_student_id=imported.id,
                        number=outline.number,
                        submitted=outline.submitted,
                        digest=outline.digest,
                    )
                )
                line = f"Imported row {outline.row} of {upload.name}"
                record(session, participant, line, uploader)
                upload.added += 1
                count += len(answers)
            if len(participant.attempts) > 1:
                put_in_order(session, participant)
                settle(session, participant)
        return count

    def _enter(self, student: FileStudent, row: ReportAttempt) -> ImportedStudent:
        quiz = self.upload.quiz
        assert quiz
        name, match = student.identity.name, student.match
        imported = ImportedStudent(
            quiz_id=quiz.id,
            participant=participant_for(self.session, quiz, match.person, name),
            section=row.person.section,
            matched_by=match.by,
            **vars(student.identity),
        )
        self.session.add(imported)
        self.session.flush()
        return imported

    def _answers(self, row: ReportAttempt) -> list[tuple[Wording, str]]:
        """In the quiz's order. A question that has been deleted meanwhile is passed over."""
        chosen, quiz = self.upload.chosen, self.upload.quiz
        assert quiz
        texts = {chosen[a.question_key]: a.text for a in row.answers if a.question_key in chosen}
        return [(q.wording, texts[q.id]) for q in quiz.questions if q.id in texts]

    def _time_of(self, attempt: AttemptOutline) -> datetime:
        submitted = parse_time(attempt.submitted) or now()
        if submitted.tzinfo is None:
            submitted = submitted.replace(tzinfo=ZoneInfo(self.upload.time_zone))
        # Canvas refuses a score submitted in the future, as a wrong zone could make it.
        return min(submitted.astimezone(UTC), now())
