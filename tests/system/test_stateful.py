"""Whatever students, teachers, workers and the LMS do, in whatever order, the rules hold."""

from contextlib import contextmanager
from itertools import count

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
)
from sqlalchemy import select, update
from sqlalchemy.orm import joinedload

from lti_app.attempts import submitting
from lti_app.attempts.answer_form import AnswerForm
from lti_app.attempts.collecting import submit_due_drafts
from lti_app.attempts.drafts import save_draft
from lti_app.core.clock import now
from lti_app.core.roles import Role
from lti_app.db.actor import Actor
from lti_app.db.queue import Queue
from lti_app.deliveries.operations import replace_lms_score
from lti_app.grades.marks import give_mark, undo_mark
from lti_app.grades.totals import is_held
from lti_app.models import (
    Answer,
    Attempt,
    CountingPolicy,
    Delivery,
    DeliveryState,
    Mark,
    Participant,
    Quiz,
    ReleasePolicy,
    Terms,
)
from lti_app.quizzes.questions import edit_question, version_of
from lti_app.quizzes.values import QuestionValues
from lti_app.regrades.regrading import Regrade, apply_regrade
from lti_app.results.operations import release
from lti_app.work import do_due_work
from tests.support.machines import pick, play
from tests.support.site import ICE, OFF_TOPIC
from tests.support.staff import actor

STUDENTS = ["student-1", "student-2"]
FRENCH = "La glace flotte parce qu'elle est moins dense que l'eau liquide."
# Few, so that identical answers are common. The grader cannot judge the last.
texts = st.sampled_from([ICE[1], OFF_TOPIC, FRENCH])
students = st.sampled_from(STUDENTS)
places = st.integers(0, 11)
faults = st.sampled_from(["accept_then_fail", "down", "throttled", "too_many_requests"])


class Course(RuleBasedStateMachine):
    def __init__(self, site):
        super().__init__()
        self.site = site
        # What was done, kept apart from the database.
        self.attempts = {student: [] for student in STUDENTS}
        self.typed, self.released, self.marks, self.edited_in_lms = {}, set(), [], {}
        # The attempts that a lock made from drafts.
        self.from_drafts = set()
        self.odd_scores = (n / 100 for n in count(3) if n % 25)

    @initialize(
        policy=st.sampled_from(ReleasePolicy),
        counting=st.sampled_from(CountingPolicy),
        text=texts,
        locks=st.booleans(),
    )
    def set_quiz(self, policy, counting, text, locks):
        self.policy, self.counting = policy, counting
        # A prompt of its own, or the marks of earlier runs would travel here.
        self.prompt = f"{len(self.site.lms.activities())}. {ICE[0]}"
        self.quiz = self.site.place_quiz(
            (self.prompt, *ICE[1:]), terms=Terms(), release=policy, counting=counting
        )
        self.person_ids = {each: self.site.person_id(self.quiz.launch(each)) for each in STUDENTS}
        self.submit(STUDENTS[0], text)
        (self.leave_a_draft_at_the_lock if locks else self.submit)(STUDENTS[1], text)

    @rule(student=students, text=texts)
    def submit(self, student, text):
        """After a lock, this carries on with the draft, and so replaces its attempt."""
        carried_on = self.from_drafts.intersection(self.attempts[student][-1:])
        for key, answer in self.answers().items():
            if answer.attempt_id in carried_on and answer.text != text:
                self.forget(key)
                self.released -= carried_on
        with self.no_settled_grade_moves(), self.site.database.begin() as session:
            attempt = submitting.submit(session, *self.answer_form(session, student, text))
            self.typed[attempt.answers[0].id] = text
        if carried_on:
            assert {attempt.id} == carried_on
            self.from_drafts -= carried_on
        else:
            self.attempts[student].append(attempt.id)

    @rule(student=students, text=texts)
    def leave_a_draft_at_the_lock(self, student, text):
        """The student is then given more time."""
        before = self.owed(student) if self.attempts[student] else None
        with self.site.database.begin() as session:
            save_draft(session, *self.answer_form(session, student, text))
        with self.no_settled_grade_moves():
            self.extend(student, Terms(locks_at=now()))
            while submit_due_drafts(self.site.database):
                pass
            self.extend(student, Terms())
        with self.site.database() as session:
            attempt = self.participant(session, student).attempts[-1]
            assert (attempt.from_draft, attempt.answers[0].text) == (True, text)
            if attempt.id not in self.from_drafts:
                self.attempts[student].append(attempt.id)
                self.from_drafts.add(attempt.id)
                self.typed[attempt.answers[0].id] = text
        assert before is None or self.owed(student) >= before

    @rule()
    def grade_and_learn(self):
        with self.no_settled_grade_moves():
            self.site.skip_waiting()
            for queue in (Queue.GRADING, Queue.TRAINING):
                do_due_work(queue, self.site.database, self.site.settings)
        for answer in self.answers().values():
            assert answer.assessment
            if answer.text == FRENCH and not answer.mark:
                assert (answer.grade, answer.flagged) == (None, True)

    @rule(place=places, share=st.sampled_from([0.25, 0, 1]), personal=st.booleans())
    def mark(self, place, share, personal):
        before = self.answers()
        marked = pick(list(before.values()), place)
        with self.site.database.begin() as session:
            answer, seen = session.get(Answer, marked.id), {marked.id: marked.mark_id}
            given = give_mark(
                session, actor(session), [answer], share, seen_marks=seen, personal=personal
            )
        self.marks.append(given.id)
        for key, answer in self.answers().items():
            is_protected = before[key].mark and before[key].mark.personal
            spreads = answer.text == marked.text and not (personal or is_protected)
            assert answer.grade == (share if key == marked.id or spreads else before[key].grade)

    @precondition(lambda self: self.marks)
    @rule(place=places)
    def undo(self, place):
        before, undone = self.answers(), self.marks.pop(-1 - place % len(self.marks))
        with self.site.database.begin() as session:
            undo_mark(session, actor(session), session.get(Mark, undone))
        for key, answer in self.answers().items():
            assert decision(answer) != undone
            if decision(before[key]) != undone:
                assert answer.grade == before[key].grade

    @rule(reference=st.sampled_from([OFF_TOPIC, ICE[1]]))
    def change_the_reference(self, reference):
        with self.no_settled_grade_moves(), self.site.database.begin() as session:
            question = session.get(Quiz, self.quiz.id).questions[0]
            values = QuestionValues(self.prompt, [reference], ICE[2])
            edit_question(session, actor(session), question, values, seen=version_of(question))
        self.grade_and_learn()

    @rule(only_rises=st.booleans())
    def regrade(self, only_rises):
        before = self.answers()
        with self.site.database.begin() as session:
            quiz = session.get(Quiz, self.quiz.id)
            digest = Regrade(session, quiz).preview.digest
            apply_regrade(
                session, actor(session), quiz, digest=digest, only_rises=only_rises, confirmed=True
            )
        for key, answer in self.answers().items():
            if before[key].mark:
                assert answer.grade == before[key].mark.share
            elif answer.latest and answer.latest.judged:
                floor = before[key].grade or 0 if only_rises else 0
                assert answer.grade == max(answer.latest.mark, floor)

    @rule(student=students, place=places)
    def release(self, student, place):
        attempt_id = pick(self.attempts[student], place)
        with self.no_settled_grade_moves(), self.site.database.begin() as session:
            release(session, actor(session), session.get(Attempt, attempt_id))
        self.released.add(attempt_id)

    @rule(student=students)
    def edit_in_the_lms(self, student):
        self.edited_in_lms[student] = next(self.odd_scores)
        self.site.lms.edit_grade(self.quiz.activity.id, student, self.edited_in_lms[student])

    @precondition(lambda self: self.edited_in_lms)
    @rule()
    def replace_the_lms_scores(self):
        for student, score in list(self.edited_in_lms.items()):
            with self.site.database.begin() as session:
                own = select(Delivery).filter_by(participant=self.participant(session, student))
                delivery = session.scalar(own)
                if delivery and delivery.state is DeliveryState.PAUSED:
                    replace_lms_score(session, actor(session), delivery)
                    was_shown = delivery.found_share == pytest.approx(score / ICE[2])
                    # Moodle goes on showing its override, whatever it is sent.
                    if was_shown and self.site.manner == "canvas":
                        del self.edited_in_lms[student]

    @rule(fault=faults, service=st.sampled_from(["scores", "results"]))
    def deliver_to_a_failing_lms(self, fault, service):
        self.site.lms.add_fault(fault, services=[service])
        self.deliver(is_failing=True)
        self.site.lms.clear_faults()

    @rule()
    def deliver(self, is_failing=False):
        before = {student: self.quiz.score(student) for student in STUDENTS}
        self.site.skip_waiting()
        with self.site.database.begin() as session:
            session.execute(update(Delivery).values(leased_until=now()))
        owed = {student: self.owed(student) for student in STUDENTS}
        with self.no_settled_grade_moves():
            self.site.deliver()
        for student in STUDENTS:
            shown = self.quiz.score(student)
            if student in self.edited_in_lms:
                assert shown == self.edited_in_lms[student]
            elif owed[student] is None:
                assert shown == before[student]
            else:
                assert shown == owed[student] or (is_failing and shown == before[student])

    @invariant()
    def answers_are_kept_and_identical_ones_share_a_grade(self):
        answers = self.answers()
        assert {key: answer.text for key, answer in answers.items()} == self.typed
        for text in set(self.typed.values()):
            same = [a for a in answers.values() if a.text == text]
            same = [a for a in same if not (a.mark and a.mark.personal)]
            assert len({decision(answer) for answer in same}) <= 1
            # The others wait for the grader, or for a confirmed regrade.
            current = [a for a in same if a.mark or (a.latest and a.latest_id == a.assessment_id)]
            assert len({answer.grade for answer in current}) <= 1 or self.is_learning()

    def teardown(self):
        self.site.lms.clear_faults()
        if self.typed:
            self.grade_and_learn()
            self.deliver()

    @contextmanager
    def no_settled_grade_moves(self):
        """A teacher's mark stands, and so does a grade that has been seen."""
        settled = {
            key: answer.grade
            for key, answer in self.answers().items()
            if answer.mark or (answer.attempt.seen_at and answer.grade is not None)
        }
        yield
        after = self.answers()
        assert {key: after[key].grade for key in settled} == settled

    def owed(self, student):
        """The points that belong in the gradebook, or None."""
        with self.site.database() as session:
            totals = {}
            for attempt in (session.get(Attempt, key) for key in self.attempts[student]):
                held = {
                    ReleasePolicy.AT_ONCE: False,
                    ReleasePolicy.EACH_WHEN_SURE: is_held(attempt),
                    ReleasePolicy.WHEN_SURE: is_held(attempt),
                    ReleasePolicy.AFTER_REVIEW: attempt.id not in self.released,
                }[self.policy]
                grade = attempt.answers[0].grade
                totals[attempt.id] = None if held or grade is None else grade * ICE[2]
        submitted = [key for key in totals if key not in self.from_drafts]
        standing = [totals[key] for key in submitted or list(totals)[:1]]
        owed = {
            CountingPolicy.FIRST: standing[0],
            CountingPolicy.LAST: standing[-1],
            CountingPolicy.BEST: max((each for each in standing if each is not None), default=None),
        }[self.counting]
        if owed is None or (submitted and self.counting is CountingPolicy.FIRST):
            return owed
        # Drafts left since the last submission can only raise it.
        return max([owed, *(totals[key] or 0 for key in totals if key > max([0, *submitted]))])

    def answer_form(self, session, student, text):
        participant = self.participant(session, student)
        texts = {str(participant.quiz.questions[0].id): text}
        answer_form = AnswerForm(
            submitting.next_number(participant), texts, now(), 0, "page", 0, now()
        )
        return Actor(participant.student, Role.STUDENT), participant.quiz, answer_form

    def extend(self, student, terms):
        with self.site.database.begin() as session:
            self.participant(session, student).extension = terms

    def forget(self, answer_id):
        """A replaced answer takes its marks with it."""
        del self.typed[answer_id]
        with self.site.database() as session:
            self.marks = [k for k in self.marks if session.get(Mark, k).answer_id != answer_id]

    def answers(self):
        with self.site.database() as session:
            query = select(Answer).where(Answer.id.in_(self.typed)).order_by(Answer.id)
            query = query.options(joinedload(Answer.attempt), joinedload(Answer.question))
            return {answer.id: answer for answer in session.scalars(query)}

    def is_learning(self):
        return any(answer.question.learning_due_at for answer in self.answers().values())

    def participant(self, session, student):
        key = {"quiz_id": self.quiz.id, "student_id": self.person_ids[student]}
        return session.scalars(select(Participant).filter_by(**key)).one()


def decision(answer):
    """The mark that this answer's came from."""
    return answer.mark and answer.mark.decision_id


@pytest.mark.both_manners
@pytest.mark.long
def test_the_rules_of_grades_hold_in_any_order_of_events(site):
    # Moodle refuses two scores in one second. With its clock behind, nobody has to wait.
    site.lms.configure(clock_offset=-3)
    play(lambda: Course(site), examples=8)
