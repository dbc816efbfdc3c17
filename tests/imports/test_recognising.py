"""Who is who, and which attempt is which, without the pages."""

import pytest
from sqlalchemy import select

from lti_app.imports.matching import Roster
from lti_app.imports.outlines import AttemptOutline, Identity
from lti_app.imports.recognising import unknown_attempts
from lti_app.models import Course
from tests.support.imports import ADA, BEN, ICE_ONLY, as_csv, march, moodle_report, moodle_rows


@pytest.mark.parametrize(
    ("earlier", "later", "is_new"),
    [
        ((None, march(2), "a"), (None, "2026-03-02 14:07:00", "rewritten"), False),
        ((None, march(2), "a"), (None, "2. März 2026  14:07", "a"), False),
        ((None, march(2), "a"), (None, march(2, "7:37 PM"), "a"), False),
        ((None, "2026-03-02 14:07:31 UTC", "a"), (2, "2026-03-02 14:07:31+00:00", "a"), False),
        ((None, march(2), "a"), (None, march(2, "2:11 PM"), "a"), True),
        ((None, march(2), "a"), (None, march(9), "a"), True),
        ((None, march(2), "a"), (None, march(3), "b"), True),
        ((None, "2. März 2026  14:07", "a"), (None, "2. März 2026  14:20", "a"), True),
        ((1, "2026-03-02 14:07:01 UTC", "a"), (2, "2026-03-02 14:07:40 UTC", "a"), True),
    ],
)
def test_an_attempt_is_known_by_its_time_or_its_answers(earlier, later, is_new):
    old, new = (AttemptOutline(2, Identity(), *attempt) for attempt in (earlier, later))
    assert unknown_attempts([new], [old]) == [new] * is_new


def test_a_second_attempt_in_the_same_minute_is_new():
    first, second = (AttemptOutline(2, Identity(), None, march(2), text) for text in "ab")
    assert unknown_attempts([second, first], [first]) == [second]


def test_only_an_identifier_that_fits_one_student_is_a_match(importer):
    importer.work()
    importer.set_person("Ada Acorn", sis_id="S1")
    importer.set_person("Ben Bracken", sis_id="S2")
    for name in ("Dev Dormouse", "Finn Foxglove"):
        importer.set_person(name, sis_id="shared")
    cases = [
        ([Identity("Acorn, Adelaide", sis_id="S1")], ["Ada Acorn"]),
        ([Identity("Ben Bracken", email=BEN[2].upper())], ["Ben Bracken"]),
        ([Identity("Ada Acorn")], [None]),
        ([Identity("Dev Dormouse", sis_id="shared")], [None]),
        ([Identity("Ada Acorn", sis_id="S1", email=BEN[2])], [None]),
        ([Identity("Ada Acorn", sis_id="S9", email=ADA[2])], [None]),
        ([Identity("Sam Sedge", sis_id="S1")], [None]),
        ([Identity("Tess Teacher", email="teacher@practice.example")], [None]),
        ([Identity("Ada Acorn", sis_id="S1"), Identity("Ada Acorn", email=ADA[2])], [None, None]),
    ]
    with importer.site.database() as session:
        roster = Roster(session, session.scalars(select(Course)).one(), None)
        for identities, names in cases:
            assert [m.person and m.person.name for m in roster.match(identities)] == names


def test_namesakes_without_ids_stay_apart_and_are_not_imported_twice(importer):
    attempts = [(ADA, march(2), "one", ""), (ADA, march(3), "other", "")]
    without_emails = as_csv([row[:2] + row[3:] for row in moodle_rows(*attempts)])
    assert "0 of 2 students matched" in importer.run(without_emails, ICE_ONLY).text
    for again in (without_emails, moodle_report(*attempts)):
        assert "There is nothing to add" in importer.upload(again).text
