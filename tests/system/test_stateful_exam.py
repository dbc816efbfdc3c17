"""Timers, draws, answer kinds, rubrics and opinions, in any order, leave each answer one grade."""

from dataclasses import replace

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from sqlalchemy import select

from lti_app.db.queue import Queue
from lti_app.grades import settling
from lti_app.grades.marks import give_mark
from lti_app.models import Answer, Question, Quiz, ReleasePolicy
from lti_app.quizzes.questions import edit_question, version_of
from lti_app.quizzes.values import QuestionValues
from lti_app.regrades.regrading import Regrade, apply_regrade
from lti_app.results.operations import release
from tests.marking.rubrics import AIR, BONDS, DENSE
from tests.second_reader.steps import end_the_wait, run, skip_delays
from tests.support.drafts import pass_minutes, sweep
from tests.support.exam import MINUTES, Candidate, place_exam
from tests.support.gradebook import send_due
from tests.support.machines import pick, play
from tests.support.reader import failure
from tests.support.site import OFF_TOPIC
from tests.support.staff import actor

places = st.integers(0, 5)
are_right = st.tuples(*[st.booleans()] * 3)


class Exam(RuleBasedStateMachine):
    def __init__(self, site, reader):
        super().__init__()
        self.site, self.reader, self.candidates = site, reader, []
        # Kept apart from the database: the first idea's share, and the ticks given by answer id.
        self.share, self.ticks = 0.5, {}

    @initialize(policy=st.sampled_from(ReleasePolicy), right=are_right)
    def set_exam(self, policy, right):
        self.quiz = place_exam(self.site, f"Exam {len(self.site.lms.activities())}", release=policy)
        self.candidates = [Candidate(self.quiz, each) for each in ("student-1", "student-2")]
        self.submit(0, right)
        self.type(1, right)

    def at_work(self, place):
        candidate = pick(self.candidates, place)
        if candidate.kept is None:
            candidate.open()
        return candidate

    @rule(place=places)
    def open_the_page(self, place):
        pick(self.candidates, place).open()

    @rule(place=places, right=are_right)
    def type(self, place, right):
        assert self.at_work(place).type(right)

    @rule(place=places, right=are_right)
    def submit(self, place, right):
        assert self.at_work(place).submit(right)

    @rule(right=are_right, is_swept_first=st.booleans())
    def run_out_of_time(self, right, is_swept_first):
        pass_minutes(self.site, MINUTES + 1)
        if is_swept_first:
            sweep(self.site)
        for candidate in self.candidates:
            assert candidate.kept is None or not candidate.type(right)
            candidate.stop()
        sweep(self.site)

    @rule()
    def grade_and_learn(self):
        self.site.skip_waiting()
        self.moving_nothing_settled(Queue.GRADING, Queue.TRAINING)

    @rule(mark=st.sampled_from([0, 50, 100, None]))
    def hear_the_second_reader(self, mark):
        self.reader.marks[OFF_TOPIC] = mark or 0
        self.reader.script.extend([failure(503)] * 4 if mark is None else [])
        skip_delays(self.site)
        self.moving_nothing_settled(Queue.OPINIONS, Queue.GRADING)
        self.reader.script.clear()

    @rule(place=places, ticked=st.sets(st.sampled_from([DENSE, BONDS, AIR])))
    def tick_the_rubric(self, place, ticked):
        with self.site.database.begin() as session:
            written = [each for each in self.answers(session) if each.wording.ideas]
            answer = pick(written, place)
            options = {"seen_marks": {answer.id: answer.mark_id}, "ticked": ticked}
            give_mark(session, actor(session), [answer], self.worth(ticked), **options)
            self.ticks[answer.text] = ticked

    @precondition(lambda self: self.ticks)
    @rule(share=st.sampled_from([0.25, 0.75]))
    def edit_the_rubric(self, share):
        def reweigh(values):
            first, second = values.ideas
            return replace(values, ideas=[first | {"share": share}, second | {"share": 1 - share}])

        self.share = share
        self.edit(0, reweigh)

    @rule(reference=st.sampled_from(["87 °C", "78 °C"]))
    def correct_the_number(self, reference):
        self.edit(1, lambda values: replace(values, references=[reference]))

    @rule()
    def regrade(self):
        with self.site.database.begin() as session:
            quiz = session.get(Quiz, self.quiz.id)
            digest = Regrade(session, quiz).preview.digest
            apply_regrade(
                session, actor(session), quiz, digest=digest, only_rises=False, confirmed=True
            )
        with self.site.database() as session:
            for answer in self.answers(session):
                if answer.wording.ideas and answer.text in self.ticks:
                    assert answer.grade == self.worth(self.ticks[answer.text])

    @rule()
    def deliver(self):
        send_due(self.site)

    @invariant()
    def what_was_handed_in_is_stored(self):
        with self.site.database() as session:
            for candidate in self.candidates:
                candidate.stored_attempts(session)

    def teardown(self):
        if not self.candidates:
            return
        self.run_out_of_time((True, True, True), is_swept_first=True)
        self.grade_and_learn()
        self.hear_the_second_reader(0)
        end_the_wait(self.site)
        self.grade_and_learn()
        self.regrade()
        with self.site.database.begin() as session:
            for candidate in self.candidates:
                for attempt in candidate.attempts(session):
                    release(session, actor(session), attempt)
        self.deliver()
        with self.site.database() as session:
            for candidate in self.candidates:
                assert self.quiz.score(candidate.id) == pytest.approx(max(candidate.check(session)))

    def worth(self, ticked):
        ideas = self.share * (DENSE in ticked) + (1 - self.share) * (BONDS in ticked)
        return max(ideas - 0.25 * (AIR in ticked), 0)

    def answers(self, session):
        in_quiz = Answer.question_id.in_(self.quiz.question_ids)
        return session.scalars(select(Answer).where(in_quiz).order_by(Answer.id)).all()

    def edit(self, position, change):
        with self.site.database.begin() as session:
            question = session.get(Question, self.quiz.question_ids[position])
            values = change(QuestionValues.of(question))
            edit_question(session, actor(session), question, values, seen=version_of(question))
        self.grade_and_learn()

    def moving_nothing_settled(self, *queues):
        def settled():
            with self.site.database() as session:
                graded = (each for each in self.answers(session) if each.grade is not None)
                return {each.id: each.grade for each in graded if each.mark or each.is_seen}

        before = settled()
        run(self.site, *queues)
        assert before.items() <= settled().items()


@pytest.fixture
def environment(environment, reader_environment):
    return environment | reader_environment


@pytest.mark.long
def test_every_answer_to_an_exam_ends_with_one_right_grade(site, reader, monkeypatch):
    # As in a large class, a regrade leaves its scores for a worker to settle.
    monkeypatch.setattr(settling, "MAX_AT_ONCE", 1)
    play(lambda: Exam(site, reader), examples=5)
    assert reader.answers
