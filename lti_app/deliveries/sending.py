"""Sends one score. Safe to run twice, or to kill at any point."""

import logging
import threading
from collections import Counter
from contextlib import closing
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, bindparam, or_, select, update
from sqlalchemy.orm import Session, joinedload

from lti_app.core.clock import now
from lti_app.core.formatting import number
from lti_app.core.settings import Settings
from lti_app.db.database import Database
from lti_app.db.leases import Backlog, Lease
from lti_app.db.locks import lock_quiz
from lti_app.deliveries.columns import can_read_grade, column_maximum
from lti_app.deliveries.reading import note_line_item, read_next_column, services_for
from lti_app.grades.history import record
from lti_app.grades.settling import GAP_BETWEEN_SCORES, pause
from lti_app.lti import names
from lti_app.lti.deep_linking import line_item_for
from lti_app.lti.failures import Handling, LmsFailure
from lti_app.lti.scores import may_ignore_scores, score_for
from lti_app.lti.services import Result, Services
from lti_app.models import Course, Delivery, DeliveryState, Institution, Participant, Quiz

log = logging.getLogger(__name__)

# Renewed before the score is posted, and longer than a post and its token requests can take.
LEASE = timedelta(seconds=90)
DELIVERIES = Backlog(Delivery, Delivery.leased_until, LEASE, order_by=Delivery.due_at)
MAX_WAIT = timedelta(minutes=10)
BRIEF_TRIES = 6
RATE_LIMIT_REST = timedelta(seconds=3)
# For each institution, in each worker, so that a slow LMS cannot take all of its threads.
MAX_IN_FLIGHT = 4

NO_COLUMN = "This quiz has no column in the gradebook."
OWN_FAULT = "Shortmark itself failed while sending this score. Its operator's log says why."
OVERRIDDEN = (
    "Moodle took the score but shows another: the grade is overridden there (feedback does that "
    "too), or the column has a multiplier or offset. Enter this score in Moodle, then resend. "
    "Unticking “Overridden” also works, but Moodle then erases the feedback."
)

# All that sending reads, in one query and not one for each row.
_WHOLE = (
    select(Delivery)
    .filter_by(id=bindparam("id"))
    .options(
        joinedload(Delivery.attempt),
        joinedload(Delivery.participant).options(
            joinedload(Participant.student),
            joinedload(Participant.quiz).joinedload(Quiz.course).joinedload(Course.institution),
        ),
    )
)

_in_flight: Counter[int] = Counter()
_claiming = threading.Lock()


def deliver_next(database: Database, settings: Settings) -> bool:
    """Make one delivery that is due or, with none, read a column. Returns whether it did."""
    return _send_next(database, settings) or read_next_column(database)


def _send_next(database: Database, settings: Settings) -> bool:
    with database() as session:
        with _claiming:
            busy = [key for key, count in _in_flight.items() if count >= MAX_IN_FLIGHT]
            if (lease := _claim(session, busy)) is None:
                return False
            session.scalar(_WHOLE, {"id": lease.row_id})
            institution_id = lease.row.participant.quiz.course.institution_id
            session.commit()
            _in_flight[institution_id] += 1
        try:
            _Sending(session, settings, lease).run()
        finally:
            session.close()  # Whoever is claiming may be waiting for a lock that it holds.
            with _claiming:
                _in_flight[institution_id] -= 1
    return True


def _claim(session: Session, busy: list[int]) -> Lease[Delivery] | None:
    """Lease a delivery to any but the busy institutions."""
    is_free = Course.institution.has(_is_not_resting() & Institution.id.not_in(busy))
    return DELIVERIES.claim_next(
        session,
        Delivery.state == DeliveryState.WAITING,
        ~Delivery.is_stale,
        Delivery.due_at <= now(),
        Delivery.participant.has(Participant.quiz.has(Quiz.course.has(is_free))),
    )


def _is_not_resting() -> ColumnElement[bool]:
    return or_(Institution.throttled_until.is_(None), Institution.throttled_until <= now())


class _Superseded(Exception):
    """What is owed changed while we were talking to the LMS."""


class _Sending:
    """One try at a delivery. No lock is held while the LMS is being waited for."""

    def __init__(self, session: Session, settings: Settings, lease: Lease[Delivery]) -> None:
        self.session = session
        self.settings = settings
        self.lease = lease
        self.delivery = lease.row
        self.quiz = self.delivery.participant.quiz
        self._quiz_id, self.revision = self.quiz.id, self.delivery.revision
        self._institution = update(Institution).filter_by(id=self.quiz.course.institution_id)

    def run(self) -> None:
        try:
            self._try()
        except Exception:
            log.exception("Delivery %d failed unexpectedly", self.lease.row_id)
            self.session.rollback()
            if self._lock() and self.delivery.cause != OWN_FAULT:
                self.delivery.tries = 0  # Those spent on an LMS that was down do not count.
            self._note_failure(LmsFailure(Handling.RETRY_BRIEFLY, OWN_FAULT))
            self._end_lease()

    def _try(self) -> None:
        try:
            with closing(services_for(self.session, self.quiz)) as services:
                self._send(services)
        except _Superseded:
            pass
        except LmsFailure as failure:
            log.warning("Delivery %d: %s", self.delivery.id, failure)
            self._note_failure(failure)
        self._end_lease()

    def _end_lease(self) -> None:
        """The caller holds the quiz's lock."""
        self.lease.release(self.session, now() + GAP_BETWEEN_SCORES)
        self.session.commit()

    def _send(self, services: Services) -> None:
        course = self.quiz.course
        if names.SCORE_SCOPE not in course.scopes:
            raise LmsFailure(Handling.HOLD, "The LMS does not let Shortmark send grades.")
        url = self.quiz.line_item_url or self._create_line_item(services)
        if self.quiz.line_item_maximum is None:
            note_line_item(self.session, services, self.quiz, url)
        user_id = self.delivery.participant.student.lms_id
        can_read = can_read_grade(self.session, self.delivery.participant)
        self.session.commit()
        found = services.read_result(url, user_id) if can_read else Result()

        if not self._lock():
            raise _Superseded
        share = self.delivery.share
        if can_read and not any(map(found.shows, [share, *self.delivery.expected_shares])):
            pause(self.session, self.delivery, found.share)
            return

        self._post(services, url, found)
        if can_read and may_ignore_scores(course.institution.product):
            self.session.commit()
            shown = services.read_result(url, user_id)
            self._lock()
            if not shown.shows(share):
                self.delivery.expected_shares = [share, found.share]
                raise LmsFailure(Handling.HOLD, OVERRIDDEN)
        if self._is_current():
            self.delivery.state = DeliveryState.SENT
            self.delivery.cause = ""
        if services.connector.is_near_rate_limit:
            self._rest_until(now() + RATE_LIMIT_REST)

    def _post(self, services: Services, url: str, found: Result) -> None:
        """The quiz's lock is held before and after."""
        delivery, attempt = self.delivery, self.delivery.attempt
        is_new = attempt is not None and attempt.id not in delivery.sent_attempt_ids
        score = score_for(self.settings, delivery, found, is_new=is_new)
        share, expected_before = delivery.share, delivery.expected_shares
        # Noted first: if the reply is lost, the next try must know this score for our own.
        delivery.expected_shares = list({*expected_before, share})
        if attempt:
            attempt.seen_at = attempt.seen_at or now()
        self.lease.renew(self.session)
        self.session.commit()

        try:
            services.post_score(url, score)
        except LmsFailure as failure:
            self._lock()
            if not failure.may_have_arrived and self.lease.is_held:
                delivery.expected_shares = expected_before
            if failure.handling is Handling.RESEND_AS_REGRADE and attempt:
                delivery.sent_attempt_ids = [*delivery.sent_attempt_ids, attempt.id]
            raise

        if self._lock():
            delivery.stray_share = None
        # A worker that has taken over the lease may have sent a later score.
        if self.quiz.line_item_url == url and self.lease.is_held:
            # A score taken back on its way is for the teacher to clear.
            delivery.expected_shares = [share] if delivery.stray_share is None else [share, None]
        if attempt and is_new:
            delivery.sent_attempt_ids = [*delivery.sent_attempt_ids, attempt.id]
        delivery.sent_at = now()
        log.info("Delivery %d was sent", delivery.id)
        maximum = column_maximum(self.quiz)
        sent = f"Sent {number(share * maximum)} of {number(maximum)} to the gradebook"
        record(self.session, delivery.participant, sent)

    def _create_line_item(self, services: Services) -> str:
        course = self.quiz.course
        if not self.quiz.creates_line_item:
            raise LmsFailure(Handling.HOLD, NO_COLUMN)
        if not course.line_items_url or names.LINE_ITEM_SCOPE not in course.scopes:
            raise LmsFailure(Handling.HOLD, "The LMS does not let Shortmark add a column.")
        # Two workers must not each create a column, and the quiz's lock must not wait for an LMS.
        # So the worker that gets to rest the institution is the one that creates it.
        end = now() + LEASE
        rest = self._institution.where(_is_not_resting()).values(throttled_until=end)
        self._lock()
        url = self.quiz.line_item_url
        if url:
            self.session.commit()
            return url
        if not self.session.scalar(rest.returning(Institution.id)):
            raise _Superseded
        line_items_url, wanted = course.line_items_url, line_item_for(self.quiz)
        self.session.commit()
        try:
            created = services.find_or_create_line_item(line_items_url, wanted)
        finally:
            self._lock()
            ours = self._institution.filter_by(throttled_until=end)
            self.session.execute(ours.values(throttled_until=None))
        url = self.quiz.line_item_url = self.quiz.line_item_url or created
        self.session.commit()
        return url

    def _lock(self) -> bool:
        """Take the quiz's lock, and say whether this is still the delivery to make."""
        lock_quiz(self.session, self._quiz_id)
        self.session.scalar(_WHOLE, {"id": self.lease.row_id})
        return self._is_current()

    def _is_current(self) -> bool:
        return self.delivery.revision == self.revision and self.lease.is_held

    def _note_failure(self, failure: LmsFailure) -> None:
        if not self._lock():
            return
        delivery, handling = self.delivery, failure.handling
        delivery.tries += 1
        delivery.cause = str(failure)
        delivery.due_at = now() + min(timedelta(seconds=2 ** min(delivery.tries, 20)), MAX_WAIT)
        is_brief = handling in {Handling.RETRY_BRIEFLY, Handling.RESEND_AS_REGRADE}
        if handling is Handling.GIVE_UP:
            delivery.state = DeliveryState.FAILED
        elif handling is Handling.HOLD or (is_brief and delivery.tries >= BRIEF_TRIES):
            delivery.state = DeliveryState.HELD
        elif handling is Handling.BACK_OFF:
            self._rest_until(delivery.due_at)

    def _rest_until(self, end: datetime) -> None:
        """Leave the institution alone for at least this long."""
        ends_sooner = or_(Institution.throttled_until.is_(None), Institution.throttled_until < end)
        self.session.execute(self._institution.where(ends_sooner).values(throttled_until=end))
