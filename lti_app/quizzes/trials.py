"""Trying an answer on a question as it stands in the form. Nothing here touches a grade."""

from dataclasses import replace
from datetime import timedelta

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session
from sqlalchemy.orm.attributes import set_committed_value

from grader.kind_settings import AnswerKind
from lti_app.core.errors import BadField, TooMany
from lti_app.core.form_input import checked_text
from lti_app.core.roles import Permission
from lti_app.db.actor import Actor
from lti_app.db.database import Database
from lti_app.db.leases import Backlog
from lti_app.db.locks import lock_quiz
from lti_app.db.queue import Queue, wake
from lti_app.db.rows import delete_old
from lti_app.feedback.explaining import Explainer, Feedback
from lti_app.grades.assessments import FAILED, to_columns
from lti_app.grades.examples import MAX_GRADING_TRIES
from lti_app.grades.graders import QuestionGrader
from lti_app.grades.grading import LEASE
from lti_app.models import Assessment, Course, Question, Quiz, RevealPolicy, Trial, Wording
from lti_app.quizzes.operations import require_may_change
from lti_app.quizzes.values import QuestionValues, checked

TRIALS = Backlog(Trial, Trial.due_at, LEASE, Trial.tries)
KEPT_FOR = timedelta(hours=1)
# Trials share a worker with students, who must not wait behind one author.
MAX_WAITING = 5


def start_trial(
    session: Session,
    actor: Actor,
    course: Course,
    values: QuestionValues,
    text: str,
    *,
    quiz: Quiz | None = None,
    question: Question | None = None,
) -> Trial:
    actor.require(Permission.WRITE)
    if quiz:
        require_may_change(session, actor, quiz)
    values = checked(values)
    if not (text := checked_text(text, "The answer", "answer")):
        verb = "Choose" if values.kind_settings.kind is AnswerKind.CHOICE else "Type"
        raise BadField(f"{verb} an answer to try.", "answer")
    waiting = select(func.count()).where(
        Trial.author_id == actor.person.id, Trial.due_at.is_not(None)
    )
    if session.scalars(waiting).one() >= MAX_WAITING:
        raise TooMany(f"The grader has yet to reach your last {MAX_WAITING} answers. Please wait.")
    trial = Trial(
        course_id=course.id,
        author_id=actor.person.id,
        quiz_id=quiz.id if quiz else None,
        question_id=question.id if question else None,
        wording=values.wording_columns(),
        points=values.points,
        text=text,
    )
    session.add(trial)
    session.flush()
    wake(session, Queue.GRADING)
    return trial


def feedback_on_trial(session: Session, trial: Trial) -> Feedback | None:
    """What a student would be told while the quiz is open; None until the grader has replied."""
    if trial.assessment is None:
        return None
    quiz = session.get(Quiz, trial.quiz_id) if trial.quiz_id else None
    assessment, wording = Assessment(**trial.assessment), Wording(**trial.wording)
    reveals = quiz is not None and quiz.reveal is RevealPolicy.WITH_FEEDBACK
    holds_doubts = quiz is None or quiz.release.holds_doubts
    explainer = Explainer(trial.text, wording, trial.points, reveals)
    feedback = explainer.by_grader(assessment, shows_guess=not holds_doubts)
    is_final = wording.kind.is_final and not assessment.reasons
    return replace(feedback, provisional=feedback.share is not None and not is_final)


def assess_next_trial(database: Database) -> bool:
    """Delete old trials, and assess one that waits. Returns whether there was one."""
    with database() as session:
        delete_old(session, Trial, KEPT_FOR)
        lease = TRIALS.claim_next(session)
        session.commit()
        if lease is None:
            return False

        trial = lease.row
        trial_id, quiz_id, question_id = trial.id, trial.quiz_id, trial.question_id
        is_given_up = trial.tries > MAX_GRADING_TRIES
        grader = None if is_given_up else QuestionGrader(session, _stand_in(session, trial))
        result = grader.assess([trial.text])[0] if grader else FAILED
        assessment = to_columns(result, wording_id=0)

        if grader and quiz_id and question_id:
            # The next trial then need not read every marked answer again.
            lock_quiz(session, quiz_id)
            if session.get(Question, question_id):
                grader.cache.save()
        done = update(Trial).filter_by(id=trial_id).values(assessment=assessment, due_at=None)
        session.execute(done)
        session.commit()
    return True


def _stand_in(session: Session, trial: Trial) -> Question:
    """The question with the form's wording, for the grader alone: it is never stored."""
    quiz = Quiz(id=trial.quiz_id, course_id=trial.course_id)
    set_committed_value(quiz, "course", session.get_one(Course, trial.course_id))
    wording = Wording(id=0, **trial.wording)
    return Question(id=trial.question_id, quiz=quiz, points=trial.points, wordings=[wording])
