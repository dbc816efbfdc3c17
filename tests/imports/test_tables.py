"""Forms' sheets and other tables, through the pages."""

from tests.support.imports import ICE_ONLY, Importer, as_csv
from tests.support.site import ICE

TABLE = [
    ["Wer", "Adresse", ICE[0], "Zimmer"],
    ["Ada Acorn", "student-1@practice.example", "It is light.", "4"],
]
ONE = {key: value for key, value in ICE_ONLY.items() if key != "chosen-2"}


def test_a_teacher_says_which_column_is_what_and_can_think_again(site):
    importer = Importer(site)
    teacher, page = importer.teacher, importer.upload(as_csv(TABLE))
    assert [each["value"] for each in page.soup.select("[selected]")] == [
        "answer",
        "email",
        "answer",
        "answer",
    ]
    assert "no column holds answers" in teacher.submit("Continue", {"role": ["unread"] * 4}).text
    teacher.submit("Continue", {"role": ["answer"] * 4})
    teacher.submit("Say which column is what")
    page = teacher.submit("Continue", {"role": ["name", "email", "answer", "unread"]})
    assert "not read: 'Zimmer'" in page.text
    assert "1 of 1 student matched" in page.text
    teacher.submit("Import 1 attempt", ONE)
    importer.work()
    assert importer.answers() == [("Ada Acorn", 1, "It is light.")]

    importer.upload(as_csv(TABLE))
    assert (
        "There is nothing to add"
        in teacher.submit("Continue", {"role": ["name", "email", "answer", "unread"]}).text
    )


def test_a_forms_sheet_needs_no_naming_and_its_prompts_keep_their_characters(site):
    rows = [
        ["Timestamp", "Email Address", "Is __x__ 2 * 3 * 4?"],
        ["3/4/2026 9:12:05", TABLE[1][1], "No, it is not."],
    ]
    importer = Importer(site)
    importer.run(as_csv(rows), ONE)
    assert importer.answers() == [("Ada Acorn", 1, "No, it is not.")]
    assert rows[0][2] in importer.teacher.visit(f"/quizzes/{importer.quiz_id}/preview").text
