import json
from dataclasses import replace

from cachetools import LRUCache
from sqlalchemy import update

from grader import Model
from grader.courses import file
from grader.courses.model import CourseModel
from lti_app.grades import active_model
from lti_app.models import Attempt, ModelVersion, Origin, Person, ReleasePolicy
from lti_app.practice.visitor import Upload
from lti_app.privacy.erasure import erase_student
from tests.support.assessing import answers_of
from tests.support.strict_course import (
    MARKED,
    UNMARKED_ANSWER,
    WORK,
    answered_quiz,
    as_table,
    mark_all,
    next_quiz,
    train,
    version_rows,
)


def model_in_use(site, course_id=1):
    with site.database() as session:
        return active_model.active_model(session, course_id).version


def test_activation_changes_no_grade_and_a_copied_course_carries_on_from_it(site, shortmark):
    quiz, held = answered_quiz(site), next_quiz(site, release=ReleasePolicy.AFTER_REVIEW)
    mark_all(site, quiz)
    teacher = quiz.launch("teacher")
    assert teacher.send("/model/retrain").status == 403
    shortmark("model", "settings", 1, "--teachers")
    teacher.visit("/model")
    teacher.submit("Retrain")
    train(site)
    teacher.visit("/model/versions/1")
    teacher.submit("Activate")
    late = held.submit("student-11", f"{UNMARKED_ANSWER} It rises.")
    site.work()
    [first] = version_rows(site)
    unseen = answers_of(site, held.attempts[0])[0]
    assert (unseen.grade, unseen.assessment.model_version) == (1, Model.base().version)
    assert (unseen.latest.mark, unseen.latest.model_version) == (0.5, first.name)
    assert answers_of(site, late)[0].assessment.model_version == first.name
    assert not any(row[0] in json.dumps(first.report) for row in WORK)

    # Next term, with a teacher who finds last term's marks harsh.
    activity = site.lms.activities(site.lms.copy_course())[0]
    teacher = site.user().launch(site.lms.launch_url(activity.id, "teacher"))
    assert "20 inherited" in teacher.visit("/model").text
    shortmark("model", "rollback", 1)
    assert (model_in_use(site, 1), model_in_use(site, 2)) == (Model.base().version, first.name)
    generous = [replace(m, answer=f"I think: {m.answer}", mark=m.mark * 2) for m in MARKED[:10]]
    teacher.submit(
        "Upload", {"file": Upload("new.csv", as_table(generous))}, within="#upload-marks"
    )
    teacher.submit("Retrain")
    train(site)
    report = teacher.visit("/model/versions/2").text
    assert "10 uploaded marks and 20 inherited marks" in report
    assert any(marked.answer in report for marked in generous)
    shown = report + teacher.visit("/model/versions/1").text
    assert not any(row[0] in shown.replace(f"I think: {row[0]}", "") for row in WORK)
    assert not any(row[1] in shown for row in WORK)
    assert "too good" not in report

    def have_files_after_erasing(attempt_id):
        with site.database.begin() as session:
            student_id = session.get(Attempt, attempt_id).student_id
            erase_student(session, "Olive", session.get(Person, student_id))
        return [bool(version.file) for course in (1, 2) for version in version_rows(site, course)]

    assert have_files_after_erasing(late) == [True, True, True]
    assert have_files_after_erasing(quiz.attempts[0]) == [False, False, False]
    assert model_in_use(site, 2) == Model.base().version
    assert teacher.send("/model/activate", number=2).status == 409
    train(site)
    refitted = version_rows(site, 2)[2]
    assert refitted.settings["inherited"] == 18
    assert model_in_use(site, 2) == refitted.name


def test_rollback_retraces_activations_and_evidence_against_another_version_is_stale(
    site, shortmark
):
    admin = site.place_quiz().launch("admin")
    with site.database.begin() as session:
        model = CourseModel.base()
        made = {"origin": Origin.IMPORTED, "settings": {"source": "a file"}, "created_by": ""}
        stored = {"file": model.to_bytes(), "encoders": model.encoders, "checked_with": ""}
        for number in (1, 2):
            session.add(ModelVersion(course_id=1, number=number, name="copy", **made, **stored))
    assert shortmark("model", "activate", 1, 1).exit_code == 0
    assert "the course now uses version 1" in shortmark("model", "activate", 1, 2).stderr
    assert "graded by version 2" in shortmark("model", "activate", 1, 2, "--insist").stdout

    admin.visit("/model")
    assert "Rolled back to version 1" in admin.submit("Roll back to version 1").text
    assert admin.send("/model/roll-back", number=2).status == 409
    assert "Rolled back to the base model" in shortmark("model", "rollback", 1).stdout
    assert "nothing to roll back" in shortmark("model", "rollback", 1).stderr
    assert shortmark("model", "activate", 1, 2).exit_code == 0


def test_a_model_moves_by_file_is_judged_like_any_other_and_survives_an_upgrade(
    site, shortmark, tmp_path, monkeypatch
):
    site.place_quiz()
    other = site.place_quiz(course_id=site.lms.add_course("Kinder", students=1))
    (tmp_path / "strict.csv").write_bytes(as_table())
    (tmp_path / "kind.csv").write_bytes(as_table([replace(m, mark=m.mark * 2) for m in MARKED]))
    assert "20 marked answers" in shortmark("model", "upload", 1, tmp_path / "strict.csv").output
    assert "already uploaded" in shortmark("model", "upload", 1, tmp_path / "strict.csv").output
    shortmark("model", "upload", 2, tmp_path / "kind.csv")
    assert "New questions (20): Better" in shortmark("model", "retrain", 1).stdout
    assert shortmark("model", "activate", 1, 1).exit_code == 0
    exported = tmp_path / "strict.zip"
    shortmark("model", "export", 1, 1, "--out", exported)
    parts = file.unpack(exported.read_bytes(), "")
    assert not any(m.answer.encode() in part for m in MARKED for part in parts.values())

    # It is worse for the kinder course, so only an admin who insists can have it there.
    assert "Not recommended" in shortmark("model", "import", 2, exported).stdout
    assert json.loads(shortmark("model", "report", 2, 1, "--json").stdout)["worst"][0]["answer"]
    refused = shortmark("model", "activate", 2, 1)
    assert refused.exit_code == 2
    assert "mean error on new answers is higher" in refused.stderr
    shortmark("model", "settings", 2, "--teachers")
    assert other.launch("teacher").send("/model/activate", number=1, insist="on").status == 403
    admin = other.launch("admin")
    admin.visit("/model/versions/1")
    admin.submit("Activate anyway", {"insist": True})
    assert model_in_use(site, 2) == model_in_use(site, 1) != Model.base().version
    assert "Insisted on version 1" in shortmark("admin", "audit").stdout

    settings = json.loads(parts["model.json"]) | {"encoders": "some other encoders"}
    mismatched = file.pack(parts | {"model.json": json.dumps(settings).encode()})
    for name, content, cause in [
        ("cut.zip", exported.read_bytes()[:-40], "cut.zip is damaged"),
        ("again.zip", exported.read_bytes(), "again.zip is version 1 of this course"),
        ("old.zip", mismatched, "old.zip was made for other encoders"),
    ]:
        (tmp_path / name).write_bytes(content)
        refused = shortmark("model", "import", 2, tmp_path / name)
        assert refused.exit_code == 2
        assert cause in refused.stderr

    # As a new release finds things: one model still loads, and one was for other encoders.
    with site.database.begin() as session:
        session.execute(update(ModelVersion).values(checked_with="an earlier base model"))
        session.execute(update(ModelVersion).filter_by(course_id=1).values(file=mismatched))
        session.execute(update(ModelVersion).filter_by(course_id=1).values(name="course-old"))
    assert model_in_use(site, 1) == Model.base().version
    train(site)
    old, refitted = version_rows(site, 1)
    assert "other encoders" in old.retired
    assert (refitted.origin, refitted.settings["uploaded"]) == (Origin.REFITTED, 20)
    assert model_in_use(site, 1) == refitted.name
    assert [version.retired for version in version_rows(site, 2)] == [""]

    # However many courses a worker serves, it holds only so many of their models.
    with site.database.begin() as session:
        session.execute(update(ModelVersion).filter_by(course_id=2).values(name="course-other"))
    monkeypatch.setattr(active_model, "loaded_models", LRUCache(maxsize=1))
    model_in_use(site, 1), model_in_use(site, 2)
    assert list(active_model.loaded_models) == ["course-other"]
