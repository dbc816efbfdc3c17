"""A class whose assessments are stored directly, so that a test decides what the grader said."""

from dataclasses import dataclass, replace
from uuid import uuid4

from sqlalchemy import select

from grader.types import Finding, Reason
from lti_app.grades.assessments import FAILED, offer, to_row
from lti_app.grades.attempts import add_attempt
from lti_app.models import Answer, Participant, Person, Quiz

UNSURE = (Reason.UNSURE,)


@dataclass
class Said:
    text: str
    mark: float = 1.0
    reasons: tuple[Reason, ...] = ()
    group: int | None = None
    expected_error: float | None = None
    findings: tuple[Finding, ...] = ()
    mistakes: tuple[int, ...] = ()


def seed(quiz, *attempts):
    """Add a student for each attempt: a Said, or one for each question. Returns answers' ids."""
    ids = []
    with quiz.site.database.begin() as session:
        row = session.get(Quiz, quiz.id)
        for number, attempt in enumerate(attempts, 1):
            sayings = attempt if isinstance(attempt, tuple) else (attempt,)
            student = Person(
                institution_id=row.course.institution_id, lms_id=uuid4().hex, name=f"Pupil {number}"
            )
            participant = Participant(quiz=row, student=student)
            session.add(participant)
            texts = [(q.wording, said.text) for q, said in zip(row.questions, sayings, strict=True)]
            stored = add_attempt(session, participant, texts, submission_key="1")
            for answer, said in zip(stored.answers, sayings, strict=True):
                result = replace(
                    FAILED,
                    mark=said.mark,
                    expected_mark=said.mark,
                    confidence=0.5 if said.reasons else 0.9,
                    reasons=said.reasons,
                    findings=said.findings,
                    mistakes=said.mistakes,
                )
                offer(session, answer, to_row(result, answer.wording_id))
                answer.group, answer.grading_due_at = said.group, None
                answer.expected_error = said.expected_error or (0.4 if said.reasons else 0.1)
                ids.append(answer.id)
    return ids


def start_marking(quiz, user_id="teacher"):
    marker = quiz.launch(user_id)
    marker.visit(f"/quizzes/{quiz.id}/marking")
    marker.follow("Mark question 1")
    return marker


def open_answer(quiz, answer_id, user_id="teacher", query=""):
    marker = quiz.launch(user_id)
    marker.visit(f"/answers/{answer_id}/marking{query}")
    return marker


def shown(marker):
    """The answers on the marker's screen."""
    return [answer.get_text() for answer in marker.page.soup.select("#shown .answer")]


def marks(site):
    """Teachers' marks, by answer id."""
    with site.database() as session:
        return {a.id: a.mark.share for a in session.scalars(select(Answer)) if a.mark}
