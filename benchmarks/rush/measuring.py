"""What a rush took, whatever its students did, and whether it ended right."""

import sys
from collections.abc import Callable, Sequence

from sqlalchemy import func, select

from benchmarks.rush.client import Student
from benchmarks.rush.report import Rush
from benchmarks.rush.stage import Stage
from benchmarks.rush.students import Waits
from lti_app.grades.settling import participants_with_work
from lti_app.grades.totals import gradebook_total
from lti_app.models import Answer, Assessment, Question, Quiz
from tests.support.site import wait_until


def time_rush(stage: Stage, students: Sequence[Student], run: Callable[[], list[Waits]]) -> Rush:
    scores_before, bytes_before = len(stage.site.lms.received_scores()), stage.database_bytes()
    before = stage.usage()
    waits = run()
    wait_until(stage.is_settled, "every score is sent", 900)
    # Ranking the answers for the teacher is part of the cost.
    wait_until(lambda: not stage.has(Question.learning_due_at.is_not(None)), "all is ranked", 900)
    cpu_seconds, usage = stage.cpu_since(before), stage.usage()

    _check_answers(stage, students, waits)
    _check_gradebook(stage)
    start = min(each.started_at for each in waits)
    scores = [each for each in stage.site.lms.received_scores()[scores_before:] if each.accepted]
    assessed_at = _assessed_at(stage)
    return Rush(
        waits=waits,
        last_assessment=max(assessed_at.values()) - start,
        last_score=max(each.received_at for each in scores) - start,
        scores=len({(each.activity_id, each.user_id) for each in scores}),
        feedback_lags=[w.started_at + w.feedback - assessed_at[w.attempt_id] for w in waits],
        cpu_seconds=cpu_seconds,
        usage=usage,
        stored_bytes=stage.database_bytes() - bytes_before,
    )


def _assessed_at(stage: Stage) -> dict[int, float]:
    """By attempt id, when the last of its answers was first assessed."""
    firsts = (
        select(Answer.attempt_id, func.max(Assessment.created_at))
        .join(Assessment, Assessment.text_hash == Answer.text_hash)
        .where(Assessment.wording_id == Answer.wording_id, Assessment.seconds.is_not(None))
    )
    with stage.database() as session:
        return {
            key: at.timestamp() for key, at in session.execute(firsts.group_by(Answer.attempt_id))
        }


def _check_answers(stage: Stage, students: Sequence[Student], waits: Sequence[Waits]) -> None:
    fields = (field for student in students for field in student.fields.items())
    typed = [(name, text) for name, text in fields if name.startswith("answer-")]
    theirs = Answer.attempt_id.in_([each.attempt_id for each in waits])
    with stage.database() as session:
        rows = session.execute(select(Answer.question_id, Answer.text).where(theirs))
        if sorted(typed) != sorted((f"answer-{key}", text) for key, text in rows):
            sys.exit("The stored answers differ from those that were typed.")


def _check_gradebook(stage: Stage) -> None:
    lms = stage.site.lms
    user_ids = {person.sub: person.id for person in lms.people().values()}
    with stage.database() as session:
        for activity in lms.activities():
            quiz = session.scalars(select(Quiz).filter_by(key=activity.custom["quiz"])).one()
            shown = {key: round(cell.score, 4) for key, cell in lms.gradebook(activity.id).items()}
            owed = {
                user_ids[participant.student.lms_id]: round(total.earned, 4)
                for participant in participants_with_work(session, quiz)
                if (total := gradebook_total(participant))
            }
            if shown != owed:
                sys.exit(f"The gradebook of quiz {quiz.id} differs from the database.")
