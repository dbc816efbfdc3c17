"""Tells which of a report's students and attempts a quiz already has.

No report gives an attempt an id. A spreadsheet may rewrite its time or its answers, and another
download may be in another language or time zone, so an attempt is known by either one.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_app.files.reports.times import clock_face, parse_time
from lti_app.imports.matching import Match, Roster, names_agree
from lti_app.imports.outlines import IDENTIFIERS, AttemptOutline, Identity
from lti_app.models import Course, ImportedAttempt, ImportedStudent, Quiz

_ZONE_STEP = timedelta(minutes=15)
_WIDEST_ZONE_GAP = timedelta(hours=26)

Seen = AttemptOutline | ImportedAttempt


@dataclass(eq=False)
class FileStudent:
    """One student in the report."""

    identity: Identity
    # Those that the quiz does not have yet.
    attempts: list[AttemptOutline] = field(default_factory=list)
    earlier: ImportedStudent | None = None
    # Only for a student who is new to the quiz.
    match: Match = field(default_factory=Match)


def students_with_new_attempts(
    session: Session, course: Course, quiz: Quiz | None, attempts: Sequence[AttemptOutline]
) -> list[FileStudent]:
    """Whom importing these attempts into the quiz, or into a new one, would add work for."""
    students = _group(attempts)
    earlier: Sequence[ImportedStudent] = []
    if quiz:
        earlier = session.scalars(select(ImportedStudent).filter_by(quiz_id=quiz.id)).all()
        _pair_students(students, earlier)
        _drop_known_attempts(session, quiz, students, earlier)
    students = [student for student in students if student.attempts]

    strangers = [student for student in students if not student.earlier]
    # Someone left unmatched before may have as good a claim.
    rivals = [Identity.of(student) for student in earlier if not student.matched_by]
    matches = Roster(session, course, quiz).match([s.identity for s in strangers] + rivals)
    for student, match in zip(strangers, matches, strict=False):
        student.match = match
    return students


def _drop_known_attempts(
    session: Session, quiz: Quiz, students: list[FileStudent], earlier: Sequence[ImportedStudent]
) -> None:
    # Without ids, an earlier attempt is sought among everyone of the same name.
    without_ids = {s.identity.name for s in students if not s.identity.is_identified}
    without_ids |= {s.name for s in earlier if not Identity.of(s).is_identified}
    paired = {s.earlier for s in students}
    pools: dict[int, int | str] = {
        s.id: s.name if s.name in without_ids and s not in paired else s.id for s in earlier
    }
    new: dict[int | str, list[AttemptOutline]] = defaultdict(list)
    for student in students:
        new[student.earlier.id if student.earlier else student.identity.name] += student.attempts
    old: dict[int | str, list[ImportedAttempt]] = defaultdict(list)
    for attempt in session.scalars(
        select(ImportedAttempt).join(ImportedStudent).where(ImportedStudent.quiz_id == quiz.id)
    ):
        old[pools[attempt.imported_student_id]].append(attempt)

    unknown = {a.row for pool, rows in new.items() for a in unknown_attempts(rows, old[pool])}
    for student in students:
        student.attempts = [attempt for attempt in student.attempts if attempt.row in unknown]


def quiz_with_these_attempts(
    session: Session, course: Course, attempts: Sequence[AttemptOutline]
) -> Quiz | None:
    """The course's quiz that these attempts, or some of them, were imported into before."""
    by_digest, by_clock = defaultdict(list), defaultdict(list)
    for attempt in attempts:
        by_digest[attempt.identity.name, attempt.digest].append(attempt.submitted)
        by_clock[attempt.identity.name, clock_face(attempt.submitted)].append(attempt.submitted)
    rows = session.execute(
        select(ImportedAttempt.digest, ImportedAttempt.submitted, ImportedStudent.name, Quiz.id)
        .select_from(ImportedAttempt)
        .join(ImportedStudent)
        .join(Quiz)
        .where(Quiz.course_id == course.id)
    )
    sizes: Counter[int] = Counter()
    likely: Counter[int] = Counter()
    sure = set()
    for digest, submitted, name, quiz_id in rows:
        sizes[quiz_id] += 1
        same_answers = by_digest.get((name, digest), ())
        same_clock = by_clock.get((name, clock_face(submitted)), ())
        if any(_same_time(submitted, time) for time in same_answers):
            sure.add(quiz_id)
        if any(_same_time_elsewhere(submitted, time) for time in same_answers) or (
            name and any(_same_time(submitted, time) for time in same_clock)
        ):
            likely[quiz_id] += 1
    # Short answers and times each recur from quiz to quiz, so either alone takes a majority.
    fitting = sure | {q for q, count in likely.items() if count * 2 > min(sizes[q], len(attempts))}
    best = max(fitting, key=lambda quiz_id: (likely[quiz_id], quiz_id), default=None)
    return session.get(Quiz, best) if best else None


def _group(attempts: Sequence[AttemptOutline]) -> list[FileStudent]:
    students: dict[Identity | int, FileStudent] = {}
    seen = set()
    for attempt in attempts:
        identity = attempt.identity
        # Rows come twice where two downloads were joined.
        whole = (identity, attempt.number, attempt.submitted, attempt.digest)
        if identity.is_identified and whole in seen:
            continue
        seen.add(whole)
        key = identity if identity.is_identified else attempt.row
        students.setdefault(key, FileStudent(identity)).attempts.append(attempt)
    return list(students.values())


def _pair_students(students: list[FileStudent], earlier: Sequence[ImportedStudent]) -> None:
    """First those named alike; then by an identifier that only one on each side has."""
    left = {s.id: s for s in earlier}
    alike = {Identity.of(s): s for s in earlier}
    for student in students:
        if student.identity.is_identified and (found := alike.get(student.identity)):
            student.earlier = left.pop(found.id)
    for name in IDENTIFIERS:
        holders = defaultdict(list)
        for old in earlier:
            holders[_plain(old, name)].append(old)
        counts = Counter(_plain(student.identity, name) for student in students)
        for student in students:
            value = _plain(student.identity, name)
            if student.earlier or not value or counts[value] > 1 or len(holders[value]) != 1:
                continue
            [old] = holders[value]
            if old.id in left and not _is_someone_else(student.identity, old):
                student.earlier = left.pop(old.id)


def _is_someone_else(new: Identity, old: ImportedStudent) -> bool:
    """The LMS's own id decides. Others can be shared, so the names must have a word in common."""
    if new.canvas_id and old.canvas_id:
        return new.canvas_id != old.canvas_id
    return not names_agree(new.name, old.name)


def _plain(person: Identity | ImportedStudent, identifier: str) -> str:
    # Spreadsheets drop leading zeros.
    return getattr(person, identifier).casefold().lstrip("0")


def unknown_attempts(new: list[AttemptOutline], old: Sequence[Seen]) -> list[AttemptOutline]:
    """Pair them off one to one, on the best evidence first, and return the new ones left over."""
    rounds: list[tuple[Callable[[Seen], Hashable], Callable[[str, str], bool]]] = [
        (lambda attempt: attempt.digest, _same_time),
        (lambda attempt: clock_face(attempt.submitted), _same_time),
        (lambda attempt: attempt.digest, _same_time_elsewhere),
    ]
    for key, agree in rounds:
        buckets = defaultdict(list)
        for earlier in old:
            buckets[key(earlier)].append(earlier)
        left = []
        for attempt in new:
            bucket = buckets[key(attempt)]
            same = (e for e in bucket if agree(attempt.submitted, e.submitted))
            if found := next((e for e in same if _numbers_agree(attempt, e)), None):
                bucket.remove(found)
            else:
                left.append(attempt)
        new, old = left, [earlier for bucket in buckets.values() for earlier in bucket]
    return new


def _numbers_agree(a: Seen, b: Seen) -> bool:
    return a.number is None or b.number is None or a.number == b.number


def _same_time(a: str, b: str) -> bool:
    first, second = _minute(a), _minute(b)
    if first and second:
        return first == second
    face = clock_face(a)
    return face == clock_face(b) if face else a == b


def _same_time_elsewhere(a: str, b: str) -> bool:
    """Whether a change of time zone could explain the difference."""
    first, second = _minute(a), _minute(b)
    if first and second:
        gap = abs(first - second)
        return gap <= _WIDEST_ZONE_GAP and not gap % _ZONE_STEP
    faces = clock_face(a), clock_face(b)
    return not (faces[0] and faces[1] and (faces[0][1] - faces[1][1]) % 15)


def _minute(submitted: str) -> datetime | None:
    time = parse_time(submitted)
    return time.replace(second=0, microsecond=0, tzinfo=None) if time else None
