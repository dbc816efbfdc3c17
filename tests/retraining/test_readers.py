from dataclasses import replace

from sqlalchemy import select, update

from grader.courses.model import CourseModel
from grader.evidence import readers
from lti_app.grades.active_model import active_model
from lti_app.models import Answer, ModelVersion, Opinion, Quiz
from tests.support.strict_course import answered_quiz, as_table, mark_all, train, version_rows


def store_opinions(site, name):
    """Those of a second reader that always agrees with the teacher."""
    with site.database.begin() as session:
        session.execute(update(Quiz).values(uses_second_reader=True))
        for answer in session.scalars(select(Answer)).all():
            of = {"question_id": answer.question_id, "wording_id": answer.question.wording.id}
            said = {"mark": answer.mark.share, "model": name}
            session.add(Opinion(text_hash=answer.text_hash, **of, **said))


def second_reader_in_use(site, course_id):
    with site.database() as session:
        return active_model(session, course_id).model.second_reader


def test_trust_in_a_second_reader_is_trained_reported_moved_and_rolled_back(
    site, shortmark, tmp_path
):
    quiz = answered_quiz(site)
    mark_all(site, quiz)
    store_opinions(site, "wise-7b")
    printed = shortmark("model", "retrain", 1).stdout
    assert "new answers that wise-7b also read" in printed
    assert "The opinions alone had 0.0%" in printed
    page = quiz.launch("teacher").visit("/model/versions/1").text
    assert "new answers that wise-7b also read" in page
    assert "It has learnt how far to trust" in page
    shortmark("model", "activate", 1, 1, "--insist")
    assert second_reader_in_use(site, 1) == "wise-7b"

    exported = tmp_path / "model.zip"
    shortmark("model", "export", 1, 1, "--out", exported)
    record = CourseModel.from_bytes(exported.read_bytes(), "").model.track_record
    assert (record.name, len(record.questions)) == ("wise-7b", 2)
    site.place_quiz(course_id=site.lms.add_course("Another", students=1))
    shortmark("model", "import", 2, exported)
    shortmark("model", "activate", 2, 1, "--insist")
    shortmark("model", "rollback", 1)
    assert (second_reader_in_use(site, 1), second_reader_in_use(site, 2)) == (None, "wise-7b")


def test_a_model_on_an_older_reader_is_offered_a_refit_while_its_marks_are_held(
    site, shortmark, tmp_path, monkeypatch
):
    offer = "Retrain to refit its marks"
    teacher = site.place_quiz().launch("teacher")
    (tmp_path / "marks.csv").write_bytes(as_table())
    shortmark("model", "upload", 1, tmp_path / "marks.csv")
    shortmark("model", "retrain", 1)
    shortmark("model", "activate", 1, 1, "--insist")
    assert offer not in teacher.visit("/model").text

    newer = replace(readers.newest(), version=readers.newest().version + 1)
    monkeypatch.setattr(readers, "READERS", (*readers.READERS, newer))
    with site.database.begin() as session:
        session.execute(update(ModelVersion).values(checked_with="an earlier base model"))
    train(site)
    assert [version.retired for version in version_rows(site)] == [""]
    assert offer in teacher.visit("/model").text
    assert offer in shortmark("model", "list", 1).stderr

    shortmark("model", "uploads", 1, "--remove", 1)
    assert offer not in shortmark("model", "list", 1).stderr
