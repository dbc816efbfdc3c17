"""Moodle 5's reports, forms' sheets and other tables."""

import pytest

from lti_app.files.errors import FileError
from lti_app.files.reports import read_report
from lti_app.files.reports.times import parse_time
from lti_app.files.spreadsheet import write_xlsx
from tests.support.imports import as_csv

START = [
    "Last name",
    "First name",
    "Email address",
    "Status",
    "Started",
    "Completed",
    "Duration",
    "Grade/3.00",
]
ZOE = [
    "Zinnia",
    "Zoë",
    "zoe@example.org",
    "Finished",
    "1 May 2026 9:00 AM",
    "1 May 2026 9:05 AM",
    "5 mins",
    "1",
]
GOOGLE = [
    [
        "Timestamp",
        "Username",
        "Total score",
        "Full name",
        "Why, then?",
        "Why, then? [Score]",
        "Why, then? [Feedback]",
    ],
    [
        "2026/05/01 9:05:00 AM GMT+2",
        "zoe@example.org",
        "0.00 / 2",
        "Zoë Zinnia",
        'It is "warm";\nso',
        "-- / 2",
        "",
    ],
]
MICROSOFT = [
    [
        "Id",
        "Start time",
        "Completion time",
        "Email",
        "Name",
        "Why, then?",
        "Points - Why, then?",
        "Your email",
    ],
    [
        "1",
        "5/1/26 9:00:00",
        "5/1/26 9:05:00",
        "anonymous",
        "",
        'It is "warm";\nso',
        "1",
        "zoe@example.org",
    ],
]
MOODLE_5 = [[*START, "Question 1a", "Response 1a"], [*ZOE, "Why, then?", 'It is "warm";\nso']]


def texts(report):
    return [answer.text for answer in report.attempts[0].answers]


@pytest.mark.parametrize(
    "rows", [GOOGLE, MICROSOFT, MOODLE_5], ids=["google", "microsoft", "moodle"]
)
def test_a_sheet_reads_the_same_however_it_was_saved(rows):
    files = [write_xlsx(rows)]
    for separator, encoding in [(",", "utf-8"), (";", "cp1252"), ("\t", "utf-16")]:
        text = as_csv(rows, separator, "utf-8").decode()
        files += [text.replace("\r\n", end).encode(encoding) for end in ("\r\n", "\n", "\r")]
    first, *others = (read_report(data, "r") for data in files)
    assert ([q.prompt for q in first.questions], texts(first)) == (
        ["Why, then?"],
        ['It is "warm";\nso'],
    )
    assert first.attempts[0].person.email == "zoe@example.org"
    assert all(
        (each.questions, each.attempts) == (first.questions, first.attempts) for each in others
    )


def test_a_form_says_which_columns_it_left_and_its_times_have_their_zone():
    report = read_report(as_csv(GOOGLE), "r")
    assert "'Total score', 'Why, then? [Score]'" in report.notes[0]
    assert parse_time(report.attempts[0].submitted).isoformat() == "2026-05-01T07:05:00+00:00"


@pytest.mark.parametrize(
    "roles",
    [
        ("Question", "Response", "Right answer"),
        ("Frage", "Antwort", "Richtige Antwort"),
        ("Intitulé", "Réponse", "Réponse correcte"),
        ("Antwort",),
    ],
)
@pytest.mark.parametrize(
    "numbers", [["1a", "1b", "1.1", "11", "Bonus", "Part 2", "3/4"], ["A", "B"]]
)
def test_moodle_5_numbers_its_questions_as_the_teacher_likes(roles, numbers):
    headings = [f"{role} {number}" for number in numbers for role in roles]
    report = read_report(as_csv([[*START, *headings], [*ZOE, *headings]]), "r")
    assert texts(report) == [f"{roles[len(roles) // 2]} {number}" for number in numbers]


def test_moodle_5s_apostrophes_go_and_a_students_own_stay():
    header = [*START, "Response 1", "Response 2"]
    assert texts(read_report(as_csv([header, [*ZOE, "'-3", "'tis"]]), "r")) == ["-3", "'tis"]
    assert texts(read_report(as_csv([header, [*ZOE, "'-ing' words", "-3"]]), "r")) == [
        "'-ing' words",
        "-3",
    ]


def test_a_moodle_report_with_moved_or_added_columns_is_read_and_says_so():
    rows = [[*START, "Feedback", "Response 1"], [*ZOE, "Good", "Ice"]]
    for row in rows:
        row[5], row[6] = row[6], row[5]
    report = read_report(as_csv(rows), "r")
    assert (report.attempts[0].submitted, texts(report)) == ("1 May 2026 9:05 AM", ["Ice"])
    assert "not read: 'Feedback'" in report.notes[0]
    assert "superscripts" in report.notes[-1]


def test_any_table_is_read_once_its_columns_are_named():
    data = as_csv(
        [["Week 1"], ["Vorname", "Nachname", "Nr", "Warum?"], ["Zoë", "Zinnia", "007", "Eis"]], ";"
    )
    report = read_report(data, "r", ["name", "name", "sis_id", "answer"])
    person = report.attempts[0].person
    assert (person.name, person.sis_id, texts(report)) == ("Zoë Zinnia", "007", ["Eis"])
    with pytest.raises(FileError, match="no column holds answers"):
        read_report(data, "r", ["name", "name", "sis_id", "unread"])


@pytest.mark.parametrize(
    ("prompts", "count"),
    [
        (["Which is half?   : 2; 0.2; 0.5", "Which is half?   : 0.5; 0.2; 2"], 1),
        (["Which is half\n: 2; 0.5", "Which is half\n: 0.5; 2"], 1),
        (["Match. {b; a} -> {2; 1}", "Match. {a; b} -> {1; 2}"], 1),
        (["Which is half?: 2; 0.5", "Which is half?: 3; 0.5"], 2),
        (["Subtract: a; b", "Subtract: b; a"], 2),
    ],
)
def test_shuffled_options_do_not_split_a_moodle_question(prompts, count):
    rows = [[*ZOE, prompt, "0.5"] for prompt in prompts]
    report = read_report(as_csv([[*START, "Question 1", "Response 1"], *rows]), "r")
    assert [each.prompt for each in report.questions] == prompts[:count]


def test_the_number_of_an_only_blank_is_no_part_of_the_answer():
    cells = ["part 1: Paris", "part 1:", "part 1: a; part 2: b"]
    report = read_report(as_csv([[*START, *(f"Response {n}" for n in "123")], [*ZOE, *cells]]), "r")
    assert texts(report) == ["Paris", "", cells[2]]
