import contextlib
import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lti_app.files.errors import FileError
from lti_app.files.reports import read_report
from lti_app.files.reports.types import Layout, ReportAnswer, ReportPerson, ReportQuestion
from lti_app.files.spreadsheet import write_xlsx

CLASSIC = """\
name,id,sis_id,section,section_id,section_sis_id,submitted,attempt,"31: Why do leaves
look green?",2.0,32: What do roots take up?,1.0,n correct,n incorrect,score
Imke Tarrow,11,B11,Botany,4,BOT,2026-05-04 09:30:00 UTC,2,"They reflect ""green"".",1.5,,,1,0,1.5
Imke Tarrow,11,B11,Botany,4,BOT,2026-05-04 09:00:00 UTC,1,,0.0,Water,1.0,1,1,1.0
"""
NEW_QUIZZES = """\
Name,ID,SISID,SectionIDs,SectionNames,SectionSISIDs,Submitted,ElapsedTime,Attempt,\
ItemID,ItemType,Why green?,EarnedPoints,Status,ItemID,ItemType,Which tag?,EarnedPoints,Status,\
NumberOfCorrect,NumberOfIncorrect,NoResponse,PointsPossible,OverallScore
Imke Tarrow,11,B11,4,Botany,BOT,2026-05-04 09:00:00 UTC,25:00:01,1,\
71,essay,<p>Red &amp; blue</p><p>go in.</p>,,Pending,72,choice,<br>,1.0,Graded,1,0,0,3.0,1.0
"""
MOODLE = """\
Last name,First name,ID number,Email address,State,Started on,Completed,Time taken,Grade/3.00,\
Question 1,Response 1,Right answer 1
Tarrow,Imke,B11,imke@example.edu,Finished,4 May 9:00,4 May 9:05,5 mins,1.00,Roots?,Water,water
Pell,Oru,B12,oru@example.edu,In progress,4 May 9:00,-,-,-,Leaves?,-,-
Vash,Edda,B13,edda@example.edu,-,-,-,-,-,-,-,-
"""
GERMAN = 'Nachname,Vorname,E-Mail-Adresse,Status,Begonnen,Beendet,Dauer,"Bewertung/3,00",'
GERMAN_ROW = "\nTarrow,Imke,imke@example.edu,Beendet,4. Mai,4. Mai,5 Minuten,-,"
IMKE = ReportPerson("Imke Tarrow", canvas_id="11", sis_id="B11", section="Botany")


def read(text):
    return read_report(text.encode(), "report.csv")


def test_classic_gives_each_attempt_and_only_the_questions_that_it_drew():
    report = read(CLASSIC)
    assert report.layout is Layout.CANVAS_CLASSIC
    assert report.questions[0] == ReportQuestion("31", "Why do leaves\nlook green?", 2.0)
    second, first = report.attempts
    assert (second.person, second.number, first.number) == (IMKE, 2, 1)
    assert second.answers == (ReportAnswer("31", 'They reflect "green".', 1.5),)
    assert first.answers == (ReportAnswer("31", "", 0), ReportAnswer("32", "Water", 1))


@pytest.mark.parametrize(
    ("cells", "person", "number"),
    [
        ("Imke Tarrow,11,B11,Botany,4,BOT,2026-05-04,2", IMKE, 2),
        ("Imke Tarrow,11,B11,lms.example.edu,Botany,4,BOT,2026-05-04", IMKE, None),
        (
            "Imke Tarrow,11,Botany,4,2026-05-04,2",
            ReportPerson("Imke Tarrow", "11", section="Botany"),
            2,
        ),
        ("Botany,4,BOT,2026-05-04,1", ReportPerson(section="Botany"), 1),
    ],
)
def test_translated_classic_columns_are_known_by_position(cells, person, number):
    header = ",".join(f"kolom {letter}" for letter in "abcdefghi"[: cells.count(",") + 1])
    [attempt] = read(f"{header},31: Hoe?,2.0,goed,fout,score\n{cells},Zo,0.0,0,1,0").attempts
    assert (attempt.person, attempt.number, attempt.answers[0].text) == (person, number, "Zo")


@pytest.mark.parametrize("translated", [False, True])
def test_new_quizzes_essays_become_text_and_other_answers_stay_as_typed(translated):
    text = NEW_QUIZZES.replace("Item", "Element").replace("Name,", "Navn,")
    report = read(text if translated else NEW_QUIZZES)
    assert report.layout is Layout.CANVAS_NEW_QUIZZES
    assert report.questions[0] == ReportQuestion("71", "Why green?", kind="essay")
    [attempt] = report.attempts
    assert attempt.person == IMKE
    assert attempt.answers == (
        ReportAnswer("71", "Red & blue\ngo in."),
        ReportAnswer("72", "<br>", 1),
    )


def test_ids_saved_with_a_decimal_point_are_the_same_ids():
    assert read(NEW_QUIZZES.replace(",11,", ",11.0,").replace(",71,", ",71.0,")) == read(
        NEW_QUIZZES
    )


def test_moodle_separates_random_questions_and_leaves_out_those_who_never_started():
    report = read(MOODLE)
    assert [(q.prompt, q.right_answer) for q in report.questions] == [
        ("Roots?", "water"),
        ("Leaves?", ""),
    ]
    imke, oru = report.attempts
    assert imke.person == ReportPerson("Imke Tarrow", sis_id="B11", email="imke@example.edu")
    assert (imke.finished, oru.finished) == (True, False)
    assert imke.answers == (ReportAnswer(report.questions[0].key, "Water"),)
    assert oru.answers == (ReportAnswer(report.questions[1].key, ""),)
    assert report.notes[:-1] == ("Rows left out because no attempt was started: 1.",)


def test_moodle_without_question_text_or_grades_warns_about_random_questions():
    report = read(
        "Last name,First name,Status,Started,Completed,Duration,Response 1,Response 3\n"
        "Tarrow,Imke,Finished,4 May,4 May,5 mins,Water,Light"
    )
    assert report.attempts[0].answers == (ReportAnswer("1", "Water"), ReportAnswer("3", "Light"))
    assert "random questions" in report.notes[0]


@pytest.mark.parametrize(
    ("header", "cells"),
    [("Antwort 1", "Wasser"), ("Frage 1,Antwort 1,Richtige Antwort 1", "Was?,Wasser,H2O")],
)
def test_translated_moodle_columns_are_known_by_position(header, cells):
    report = read(GERMAN + header + GERMAN_ROW + cells)
    [attempt] = report.attempts
    assert (attempt.person.email, attempt.answers[0].text) == ("imke@example.edu", "Wasser")
    assert "'Antwort 1'" in report.notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GERMAN + "Frage 1,Antwort 1" + GERMAN_ROW + "Was?,Wasser", "which column holds"),
        (GERMAN + "Q. 1 /3.00" + GERMAN_ROW + "1.00", "no response column"),
        (GERMAN + "Right answer 1" + GERMAN_ROW + "water", "no response column"),
        (CLASSIC.replace(",11,", ",1.1E+13,"), "row 2: id '1.1E.13' is not a whole number"),
        (CLASSIC.replace("31: Why", "Why"), "column 10 has lost its question id"),
        (CLASSIC + "Total,,,,,,,3,,1.5,,1.0,2,1,2.5", "row 4: the row has no submission time"),
        (MOODLE.replace("First name", "Username"), "not as exported"),
        ("question,reference,answer\na,b,c", "not a Canvas student analysis"),
    ],
)
def test_a_report_that_would_need_a_guess_is_refused(text, message):
    with pytest.raises(FileError, match=message):
        read(text)


@pytest.mark.parametrize("text", [CLASSIC, NEW_QUIZZES, MOODLE], ids=list(Layout)[:3])
def test_a_report_reads_the_same_from_a_workbook(text):
    rows = list(csv.reader(io.StringIO(text)))
    assert read_report(write_xlsx(rows), "report.xlsx") == read(text)


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.sampled_from([CLASSIC, NEW_QUIZZES, MOODLE]), st.randoms(use_true_random=False))
def test_a_report_with_columns_moved_or_lost_is_refused_or_stays_consistent(text, random):
    rows = list(csv.reader(io.StringIO(text)))
    order = list(range(len(rows[0])))
    for _ in range(random.randrange(1, 6)):
        column = order.pop(random.randrange(len(order)))
        if random.random() < 0.5:
            order.insert(random.randrange(len(order)), column)
    out = io.StringIO()
    csv.writer(out).writerows([row[column] for column in order] for row in rows)
    with contextlib.suppress(FileError):
        report = read(out.getvalue())
        keys = {question.key for question in report.questions}
        assert all(a.question_key in keys for attempt in report.attempts for a in attempt.answers)
