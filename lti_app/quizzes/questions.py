"""Adding, editing, moving and removing a quiz's questions."""

from dataclasses import replace

from sqlalchemy import select
from sqlalchemy.orm import Session, selectinload

from lti_app.core.errors import BadField, Conflict, NotFound, Refusal
from lti_app.core.form_input import fingerprint
from lti_app.db.actor import Actor
from lti_app.grades.learning import request_learning
from lti_app.grades.rubrics import Rubric, revise_marks
from lti_app.grades.settling import settle
from lti_app.grades.twins import twins_of
from lti_app.models import Answer, BankQuestion, Participant, Question, Quiz, Wording
from lti_app.quizzes.bank import follow_edit, stock_quiz
from lti_app.quizzes.images import check_pictures
from lti_app.quizzes.items import with_keys
from lti_app.quizzes.operations import lock_to_change
from lti_app.quizzes.values import QuestionValues, checked

MAX_QUESTIONS = 200


def questions_of(session: Session, quiz: Quiz) -> list[Question]:
    """The quiz's questions, loaded with their wordings."""
    query = select(Question).filter_by(quiz_id=quiz.id).order_by(Question.position)
    return list(session.scalars(query.options(selectinload(Question.wordings))))


def answered_ids(session: Session, quiz: Quiz) -> set[int]:
    has_answer = select(Answer.id).where(Answer.question_id == Question.id).exists()
    return set(session.scalars(select(Question.id).where(Question.quiz_id == quiz.id, has_answer)))


def version_of(question: Question | BankQuestion) -> str:
    return fingerprint(QuestionValues.of(question))


def add_question(session: Session, actor: Actor, quiz: Quiz, values: QuestionValues) -> Question:
    """Add a question at the end of the quiz, or refuse and say what is wrong with it."""
    values = with_keys(checked(values), None)
    lock_to_change(session, actor, quiz)
    check_pictures(session, quiz.course_id, values)
    values = _with_known_rubric(session, quiz, values)
    if len(quiz.questions) >= MAX_QUESTIONS:
        raise Refusal(f"A quiz can have at most {MAX_QUESTIONS} questions.")
    question = Question(
        position=max((other.position for other in quiz.questions), default=-1) + 1,
        points=values.points,
        wordings=[Wording(**values.wording_columns())],
    )
    quiz.questions.append(question)
    session.flush()
    settle_zeros(session, quiz)
    return question


def edit_question(
    session: Session, actor: Actor, question: Question, values: QuestionValues, *, seen: str
) -> bool:
    """Returns whether anything changed. `seen` is the version that the author started from."""
    values = checked(values)
    quiz = lock_question(session, actor, question)
    values = with_keys(values, QuestionValues.of(question))
    is_reworded = not values.has_wording_of(QuestionValues.of(question))
    is_repointed = values.points != question.points
    if not (is_reworded or is_repointed):
        return False
    if seen != version_of(question):
        raise Conflict(
            "Someone else changed this question while you were editing it, so yours was not "
            "saved. Compare the two, and save again to replace theirs."
        )
    before = QuestionValues.of(question)
    if is_repointed:
        if question.id in answered_ids(session, quiz):
            raise BadField(
                "Students have answered this question, so its points cannot be changed here. "
                "They have been put back: save again to keep your other changes.",
                "points",
            )
        if answered_ids(session, quiz) & {each.id for each in pool_of(question)}:
            raise BadField(
                "Students have answered other questions in this one's pool, whose points are all "
                "the same. Use “Points, drop or credit” on one of those.",
                "points",
            )
        for each in pool_of(question):
            each.points = values.points
        settle_zeros(session, quiz)
    if is_reworded:
        check_pictures(session, quiz.course_id, values)
        question.wordings.append(Wording(**values.wording_columns()))
        revise_marks(session, question)
        request_learning(session, question)
    follow_edit(session, question, before)
    return True


def pool_of(question: Question) -> list[Question]:
    """Those whose points must stay equal to its own, with itself."""
    mates = [each for each in question.quiz.questions if each.pool == question.pool]
    return mates if question.pool else [question]


def sharing_passage(question: Question) -> list[Question]:
    """The quiz's other questions that have its passage."""
    others = (each for each in question.quiz.questions if each is not question)
    passage = question.wording.passage
    return [each for each in others if passage and each.wording.passage == passage]


def spread_passage(
    session: Session, actor: Actor, question: Question, others: list[Question]
) -> None:
    """Give these questions the passage that this one now has."""
    for other in others:
        values = QuestionValues.of(other).with_passage_of(QuestionValues.of(question))
        edit_question(session, actor, other, values, seen=version_of(other))


def move_question(session: Session, actor: Actor, question: Question, position: int) -> None:
    quiz = lock_question(session, actor, question)
    order = [other for other in quiz.questions if other is not question]
    order.insert(min(max(position, 0), len(order)), question)
    for index, each in enumerate(order):
        each.position = index


def check_removable(session: Session, question: Question) -> None:
    if question.id in answered_ids(session, question.quiz):
        raise Refusal(
            "Students have answered this question, so it cannot be removed. A teacher can drop "
            "it, or credit it to everyone."
        )


def remove_question(session: Session, actor: Actor, question: Question, *, seen: str) -> None:
    quiz = lock_question(session, actor, question)
    check_removable(session, question)
    if seen != version_of(question):
        raise Conflict("Someone else has just changed this question. Look at it again first.")
    stock_quiz(session, quiz)
    quiz.questions.remove(question)
    quiz.pools = {
        name: n for name, n in quiz.pools.items() if any(q.pool == name for q in quiz.questions)
    }
    session.flush()
    settle_zeros(session, quiz)


def _with_known_rubric(session: Session, quiz: Quiz, values: QuestionValues) -> QuestionValues:
    """A question that comes with no rubric has the newest that it was given elsewhere."""
    if values.ideas or values.wrong_answers:
        return values
    twins = twins_of(session, quiz, Wording(**values.wording_columns()))
    known = [twin.wording for twin in twins if Rubric.of(twin.wording)]
    if newest := max(known, key=lambda wording: wording.id, default=None):
        return replace(values, ideas=newest.ideas, wrong_answers=newest.wrong_answers)
    return values


def lock_question(session: Session, actor: Actor, question: Question) -> Quiz:
    quiz = question.quiz
    lock_to_change(session, actor, quiz)
    if question not in quiz.questions:
        raise NotFound("This question has just been removed.")
    return quiz


def settle_zeros(session: Session, quiz: Quiz) -> None:
    """A zero is out of the quiz's points. Attempts are out of what they were asked, and stay."""
    zeroed = select(Participant).filter_by(quiz_id=quiz.id, zeroed=True)
    for participant in session.scalars(zeroed).all():
        settle(session, participant)
