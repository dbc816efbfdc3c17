"""One archive for an exam board: how a quiz was marked, and how exact its grades are."""

from collections.abc import Iterable, Iterator, Sequence
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from sqlalchemy import select
from sqlalchemy.orm import Session, aliased

from grader.stopping.bound import PROBABILITY
from lti_app.core.clock import now
from lti_app.files.spreadsheet import Cell, write_csv_to
from lti_app.grades.rubrics import Rubric
from lti_app.marking.progress import MarkingProgress, progress_of
from lti_app.models import Answer, Attempt, Event, Participant, Person, Quiz, RandomCheck
from lti_app.results.export import answers_table, time_text, totals_table

Table = list[list[Cell]]


def write_board_archive(file: IO[bytes], session: Session, quiz: Quiz) -> None:
    progress = progress_of(session, quiz)
    tables: dict[str, Iterable[Sequence[Cell]]] = {
        "bound": _bound(progress),
        "rubric": _rubric(quiz),
        "checks": _checks(session, progress),
        "history": _history(session, quiz),
        "answers": answers_table(session, quiz),
        "totals": totals_table(session, quiz),
    }
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        for name, table in tables.items():
            with archive.open(f"{name}.csv", "w") as member:
                write_csv_to(member, table)


def _bound(progress: MarkingProgress) -> Table:
    quiz, plan = progress.quiz, progress.plan
    return [
        ["name", "value"],
        ["quiz", quiz.title],
        ["exported_at", time_text(now())],
        ["stage", progress.stage.value],
        ["points", quiz.points],
        ["tolerance", quiz.tolerance],
        ["mean_error_bound", plan.bound],
        ["mean_error_bound_in_points", plan.bound * quiz.points],
        ["probability", PROBABILITY],
        ["answers", progress.total("answers")],
        ["marked_by_a_person", progress.total("marked")],
        ["not_yet_assessed", progress.total("unassessed")],
        # The bound is of the grades as they will be after it.
        ["awaiting_a_regrade", progress.total("outdated")],
        ["random_checks", len(progress.checks)],
        ["true_to_expected_error", plan.calibration.multiple],
        ["boundaries", " ".join(f"{each:g}" for each in quiz.boundaries)],
        ["attempts_near_a_boundary", len(plan.near_boundaries)],
    ]


def _rubric(quiz: Quiz) -> Table:
    """Every wording, as marks were given under each."""
    header = ["question_id", "version", "since"]
    table: Table = [[*header, "kind", "item", "text", "points", "cap", "feedback"]]
    for number, question in enumerate(quiz.questions, 1):
        for version, wording in enumerate(question.wordings, 1):
            points = question.points
            start: list[Cell] = [number, version, time_text(wording.created_at)]
            table.append([*start, "prompt", None, wording.prompt, points, None, wording.hint])
            table += [
                [*start, "reference", None, text, points, None, None]
                for text in wording.full_answers
            ]
            if wording.marking_notes:
                table.append(
                    [*start, "marking_notes", None, wording.marking_notes, None, None, None]
                )
            for item in rubric.items if (rubric := Rubric.of(wording)) else ():
                kind, sign = ("mistake", -1) if item.is_mistake else ("idea", 1)
                worth = [sign * item.share * points, item.cap and item.cap * points]
                table.append([*start, kind, item.key, item.text, *worth, item.feedback])
    return table


def _checks(session: Session, progress: MarkingProgress) -> Table:
    numbers = _numbers(progress.quiz)
    entries = {entry.id: entry for entry in progress.plan.entries if entry.is_check}
    rows = session.execute(
        select(Answer.id, Person.name, Attempt.number, Answer.text, RandomCheck.drawn_at)
        .join(RandomCheck.answer)
        .join(Answer.attempt)
        .join(Attempt.participant)
        .join(Participant.student)
        .where(Participant.quiz_id == progress.quiz.id)
        .order_by(RandomCheck.id)
    )
    header = ["student", "attempt", "question_id", "answer", "drawn_at", "max_score"]
    table: Table = [[*header, "grader_score", "teacher_score", "expected_error", "in_bound"]]
    for answer_id, student, attempt, text, drawn_at in rows:
        if entry := entries.get(answer_id):
            given, points = entry.teachers_mark, entry.points
            counts = given is not None and entry.expected_error > 0
            shares = entry.suggested, given, entry.expected_error
            drawn: list[Cell] = [numbers[entry.question], text, time_text(drawn_at), points]
            scores: list[Cell] = [share and share * points for share in shares]
            table.append([student, attempt, *drawn, *scores, "true" if counts else "false"])
    return table


def _history(session: Session, quiz: Quiz) -> Iterator[list[Cell]]:
    actor, numbers = aliased(Person), _numbers(quiz)
    points = {question.id: question.points for question in quiz.questions}
    rows = session.execute(
        select(Person.name, Person.sis_id, Attempt.number, Answer.question_id, Event.created_at)
        .add_columns(Event.actor_id, actor.name, Event.description, Event.share)
        .join_from(Event, Participant)
        .join(Participant.student)
        .outerjoin(Answer, Event.answer_id == Answer.id)
        .outerjoin(Answer.attempt)
        .outerjoin(actor, Event.actor_id == actor.id)
        .where(Participant.quiz_id == quiz.id)
        .order_by(Participant.id, Event.id)
        .execution_options(yield_per=1000)
    )
    yield ["student", "sis_id", "attempt", "question_id", "at", "by", "what", "points"]
    for student, sis_id, attempt, question_id, at, actor_id, name, what, share in rows:
        done = [time_text(at), name if actor_id else "Shortmark", what]
        after = share and share * points[question_id]
        yield [student, sis_id, attempt, numbers.get(question_id), *done, after]


def _numbers(quiz: Quiz) -> dict[int, int]:
    return {question.id: number for number, question in enumerate(quiz.questions, 1)}
