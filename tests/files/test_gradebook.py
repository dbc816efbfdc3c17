import pytest

from lti_app.files.errors import FileError
from lti_app.files.gradebook import GradebookEntry, write_canvas_gradebook, write_moodle_gradebook
from lti_app.files.reports.types import ReportPerson

IMKE = ReportPerson("Tarrow, Imke", "11", "B11", "imke@example.edu", section="Botany")


def test_the_canvas_file_has_canvas_s_columns_and_no_formulas():
    entries = [GradebookEntry(IMKE, 2.5), GradebookEntry(ReportPerson("=Points Possible", "12"), 0)]
    assert write_canvas_gradebook(entries, "Leaves", 3, "88").decode().splitlines() == [
        "Student,ID,SIS User ID,SIS Login ID,Section,Leaves (88)",
        "Points Possible,,,,,3",
        '"Tarrow, Imke",11,B11,,Botany,2.5',
        "'=points possible,12,,,,0",
    ]


def test_the_moodle_file_has_feedback_as_text_and_only_when_there_is_some():
    data = write_moodle_gradebook([GradebookEntry(IMKE, 2.5, "Use <b> if a <= b")], "Leaves")
    assert data.decode().splitlines() == [
        "Email address,Leaves,Leaves feedback",
        "imke@example.edu,2.5,Use &lt;b> if a <= b",
    ]
    data = write_moodle_gradebook([GradebookEntry(IMKE, 1)], "Leaves", "sis_id")
    assert data == b"ID number,Leaves\r\nB11,1\r\n"


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ([GradebookEntry(ReportPerson("Oru Pell"), 1)], "'Oru Pell' has no"),
        ([GradebookEntry(IMKE, 1), GradebookEntry(IMKE, 2)], "has the same"),
        ([GradebookEntry(IMKE, float("nan"))], "has no score"),
    ],
)
def test_a_score_that_could_land_wrongly_is_refused(entries, message):
    with pytest.raises(FileError, match=message):
        write_canvas_gradebook(entries, "Leaves", 3)
    with pytest.raises(FileError, match=message):
        write_moodle_gradebook(entries, "Leaves")
