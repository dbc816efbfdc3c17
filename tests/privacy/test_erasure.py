import json
from datetime import timedelta

from sqlalchemy import func, select

from lti_app.core.clock import now
from lti_app.core.settings import Settings
from lti_app.housekeeping import tidy
from lti_app.models import Answer, Base, CachedFeatures, Person, Quiz
from tests.support.site import ICE, LEAVES
from tests.support.staff import examples, grade_of, mark

OWN_WORDS = "Leaves contain chlorophyll, which reflects green light, said my zebra."
SHARED = "It is light."


def everything_stored(site):
    with site.database() as session:
        return repr([session.execute(select(t)).all() for t in Base.metadata.tables.values()])


def class_of_three(site):
    quiz = site.place_quiz(ICE, LEAVES)
    texts = [OWN_WORDS, LEAVES[1], ""]
    attempts = [quiz.submit(f"student-{n}", SHARED, text) for n, text in enumerate(texts, 1)]
    site.work()
    mark(site, attempts[0], 0.5)
    mark(site, attempts[0], 0.5, question=1, comment="No zebra, please")
    site.work()
    return quiz, attempts


def test_a_student_is_exported_then_erased_and_no_other_grade_changes(site, shortmark):
    quiz, attempts = class_of_three(site)
    (found,) = shortmark("student", "find", "ada ac").stdout.splitlines()[1:]
    person_id = found.split("\t")[0]

    export = shortmark("student", "export", person_id).stdout
    answers = json.loads(export)["quizzes"][0]["attempts"][0]["answers"]
    assert [(a["text"], a["grade"]) for a in answers] == [(SHARED, 0.5), (OWN_WORDS, 0.5)]
    assert answers[1]["marks"][0]["comment"] == "No zebra, please"
    assert "Bracken" not in export

    sent = len(site.lms.received_scores())
    assert shortmark("student", "erase", person_id).exit_code == 1
    assert shortmark("student", "erase", person_id, "--yes").exit_code == 0
    stored = everything_stored(site)
    assert not [trace for trace in ("zebra", "Acorn", "sis-student-1'") if trace in stored]
    with site.database() as session:
        assert session.scalar(select(func.count(CachedFeatures.id))) == 0
        first, second = session.get(Quiz, quiz.id).questions
        assert [example.answer for example in examples(session, first)] == [SHARED]
        assert examples(session, second) == []
    site.work()
    assert [grade_of(site, attempt) for attempt in attempts[1:]] == [0.5, 0.5]
    assert len(site.lms.received_scores()) == sent
    assert shortmark("student", "export", person_id).exit_code == 2


def test_an_erased_attempts_id_is_never_given_to_another(site, shortmark):
    quiz = site.place_quiz()
    erased = quiz.submit("student-1", SHARED)
    person_id = site.person_id(quiz.launch("student-1"))
    assert shortmark("student", "erase", person_id, "--yes").exit_code == 0
    assert quiz.submit("student-2", SHARED) > erased


def test_the_retention_period_removes_students_and_keeps_the_quiz(site, environment, monkeypatch):
    quiz, _ = class_of_three(site)
    settings = Settings.from_environment({**environment, "SHORTMARK_RETENTION_DAYS": "30"})

    def left_after(days):
        monkeypatch.setattr("lti_app.privacy.erasure.now", lambda: now() + timedelta(days=days))
        tidy(site.database, settings)
        with site.database() as session:
            names = set(session.scalars(select(Person.name)))
            return session.scalar(select(func.count(Answer.id))), "Ada Acorn" in names

    assert left_after(29) == (6, True)
    assert left_after(31) == (0, False)
    assert "zebra" not in everything_stored(site)
    assert ICE[0] in quiz.launch("student-4").page.text
