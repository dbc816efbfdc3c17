"""The same question in other quizzes. What teachers taught the grader there holds here too."""

from sqlalchemy import Select, select
from sqlalchemy.orm import Session, aliased, selectinload

from lti_app.models import Question, Quiz, Wording
from lti_app.models.quizzes import text_key


def twins_of(session: Session, quiz: Quiz, wording: Wording) -> list[Question]:
    """Those in the quiz's course, and in any that it was copied from, that ask this today."""
    has_prompt = Question.wordings.any(Wording.prompt_key == text_key(wording.prompt))
    in_courses = (Quiz.course_id == quiz.course_id) | Quiz.course_id.in_(_earlier_courses(quiz))
    candidates = session.scalars(
        select(Question)
        .join(Question.quiz)
        .where(has_prompt, in_courses, Quiz.id.is_distinct_from(quiz.id))
        .options(selectinload(Question.wordings))
        .order_by(Question.id)
    )
    return [each for each in candidates if _ask_the_same(each.wording, wording)]


def possible_twins(quiz_ids: set[int]) -> Select[int]:
    """The ids of all questions that may ever have learnt from these quizzes' answers."""
    theirs = aliased(Wording)
    keys = select(theirs.prompt_key).join(Question, Question.id == theirs.question_id)
    keys = keys.where(Question.quiz_id.in_(quiz_ids))
    return select(Wording.question_id).where(Wording.prompt_key.in_(keys))


def _earlier_courses(quiz: Quiz) -> Select[int]:
    first = select(Quiz.copied_from_id, Quiz.course_id).filter_by(id=quiz.id).cte(recursive=True)
    source = aliased(Quiz)
    line = first.union(
        select(source.copied_from_id, source.course_id).where(source.id == first.c.copied_from_id)
    )
    return select(line.c.course_id)


def _ask_the_same(one: Wording, other: Wording) -> bool:
    """A prompt such as "Name the part shown" can stand over any answer, so they must share one."""
    setting = [(text_key(each.prompt), text_key(each.passage), each.kind) for each in (one, other)]
    if setting[0] != setting[1]:
        return False
    if one.kind.is_final:
        return (one.references, one.answer_kind) == (other.references, other.answer_kind)
    return not {*map(text_key, one.references)}.isdisjoint(map(text_key, other.references))
