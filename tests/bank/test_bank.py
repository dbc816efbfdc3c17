import io
import zipfile
from datetime import timedelta

import pytest
from sqlalchemy import select, update

from lti_app.core.clock import now
from lti_app.files.questions import own, read_questions
from lti_app.housekeeping import tidy
from lti_app.models import BankQuestion, Image, Question, Quiz
from lti_app.quizzes import bank
from lti_app.quizzes.questions import add_question
from lti_app.quizzes.values import QuestionValues
from tests.support.assessing import assess
from tests.support.imports import MOODLE_XML, Importer
from tests.support.pictures import add_picture, post_picture
from tests.support.site import ICE, LEAVES
from tests.support.staff import actor
from tests.support.students import rows


def listed(page):
    return [each.text.strip() for each in page.soup.select(".bank-list .choice")]


def test_the_bank_holds_each_question_once_with_search_tags_and_history(site):
    first, second = site.place_quiz(ICE, LEAVES), site.place_quiz(ICE, title="Resit")
    assess(site, first.submit("student-1", "a", "b"), 1, 0)
    assess(site, first.submit("student-2", "c", "d"), 0.5, 0)
    teacher = second.launch("teacher")
    page = teacher.follow("Bank")
    assert listed(page) == [ICE[0], LEAVES[0]]
    assert "Resit: no graded answers yet Week 1: 2 students lost 25% of the points" in page.text

    teacher.submit("Add these tags", {"chosen": ["2"], "tags": "Plants,  Light"})
    assert listed(teacher.submit("Search", {"tag": "plants"})) == [LEAVES[0]]
    assert listed(teacher.visit("/bank?q=DENSE+ice")) == [ICE[0]]
    assert listed(teacher.visit("/bank?q=%25")) == []


def test_a_quiz_draws_from_a_tag_and_has_its_own_copies(site):
    site.place_quiz(ICE, LEAVES)
    quiz = site.place_quiz(("Who digs?", "Moles dig.", 1))
    teacher = quiz.launch("teacher")
    teacher.visit("/bank")
    teacher.submit("Add these tags", {"chosen": ["1", "2"], "tags": "nature"})
    address = f"/bank?quiz={quiz.id}&tag=nature"
    teacher.visit(address)
    assert "equal points" in teacher.submit("Add to the quiz", {"all": True, "draws": 1}).text
    assert len(rows(site, Question)) == 3
    teacher.visit(address)
    page = teacher.submit("Add to the quiz", {"all": True, "draws": 1, "points": 4})
    assert "Nature Each attempt draws 1 of its 2 questions" in page.text
    assert "2 in each attempt · 5 points" in page.text

    teacher.visit("/bank/1")
    teacher.submit("Save", {"prompt": "Why does ice not sink?"})
    assert ICE[0] in teacher.visit(f"/quizzes/{quiz.id}/edit").text
    teacher.visit(f"/questions/{rows(site, Question)[-1].id}/edit")
    teacher.submit("Save", {"prompt": "Why is grass green?"})
    assert listed(teacher.visit("/bank?tag=nature")) == [
        "Why does ice not sink?",
        LEAVES[0],
        "Why is grass green?",
    ]


def test_a_question_follows_its_edits_and_outlives_its_quiz(site):
    quiz = site.place_quiz(ICE, LEAVES)
    teacher = quiz.launch("teacher")
    teacher.visit("/bank")
    assert "remove it there first" in teacher.submit("Delete them", {"chosen": ["1"]}).text
    teacher.visit("/questions/1/edit")
    teacher.submit("Save", {"prompt": "Why does ice float?"})
    teacher.send(f"/quizzes/{quiz.id}/delete")
    assert listed(teacher.visit("/bank")) == ["Why does ice float?", LEAVES[0]]
    assert listed(teacher.submit("Delete them", {"chosen": ["1"]})) == [LEAVES[0]]


def test_a_full_bank_says_so_and_stops_no_quiz(site, monkeypatch):
    monkeypatch.setattr(bank, "MAX_BANK_QUESTIONS", 1)
    teacher = site.place_quiz(ICE, LEAVES).launch("teacher")
    assert "The bank is full" in teacher.visit("/bank").text
    teacher.follow("New question")
    assert (
        "at most 1 questions"
        in teacher.submit("Save", {"prompt": "Who?", "reference": "Moles"}).text
    )


def test_a_file_can_go_into_the_bank_alone(site):
    importer = Importer(site)
    importer.upload(MOODLE_XML, "q.xml", "/imports/questions?into=bank")
    page = importer.teacher.submit("Add the chosen", {"reference-1": "Vapour condenses."})
    assert listed(page)[:2] == ["Rain Why does it rain?", "Gas Name the lightest gas."]
    assert importer.count(Quiz) == 1


def test_a_course_copy_brings_pictures_pools_tags_history_and_the_rest_of_the_bank(site):
    quiz = site.place_quiz(ICE, pools={"A": 1}, shuffles_options=True)
    teacher = quiz.launch("teacher")
    teacher.visit("/questions/1/edit")
    teacher.submit("Save", {"prompt": f"Why? {add_picture(site, teacher)}"})
    teacher.visit("/bank/new")
    teacher.submit(
        "Save", {"prompt": f"Who? {add_picture(site, teacher, colour='red')}", "reference": "Moles"}
    )
    teacher.submit("Add these tags", {"all": True, "tags": "old"})
    assess(site, quiz.submit("student-1", "a"), 0)

    [activity] = site.lms.activities(site.lms.copy_course(1))
    teacher = site.user().launch(site.lms.launch_url(activity.id, "teacher"))
    copy = rows(site, Quiz)[-1]
    assert (copy.pools, copy.shuffles_options) == ({"A": 1}, True)
    source = teacher.visit(f"/quizzes/{copy.id}/edit").soup.select_one(".prose img")["src"]
    assert teacher.get(source).headers["Content-Type"] == "image/png"
    assert "1 student lost 100%" in teacher.visit("/bank?tag=old").text
    assert len(listed(teacher.submit("Copy the bank of"))) == 2
    assert [image.course_id for image in rows(site, Image)] == [1, 1, 2, 2]


def test_a_picture_needs_a_description_stays_in_its_course_and_goes_when_unused(site):
    teacher = site.place_quiz().launch("teacher")
    assert "Describe the picture" in post_picture(site, teacher, b"x", " ").json()["error"]
    assert "not a PNG" in post_picture(site, teacher, b"<svg/>").json()["error"]
    used, _unused = add_picture(site, teacher), add_picture(site, teacher, colour="red")
    teacher.visit("/questions/1/edit")
    teacher.submit("Save", {"prompt": used})

    other = site.place_quiz(course_id=site.lms.add_course("Chemistry")).launch("teacher")
    other.visit("/questions/2/edit")
    assert "is not in this course" in other.submit("Save", {"prompt": used}).text
    with site.database.begin() as session:
        session.execute(update(Image).values(used_at=now() - timedelta(days=31)))
    tidy(site.database, site.settings)
    assert [image.key in used for image in rows(site, Image)] == [True]


def test_questions_share_a_passage_and_one_edit_changes_it_for_all(site):
    quiz = site.place_quiz((*ICE, {"passage": "A *lake*.", "shows_passage": True}), LEAVES)
    teacher = quiz.launch("teacher")
    teacher.visit("/questions/2/edit")
    teacher.submit("Save", {"passage_of": "1"})
    assert "A *lake*." in quiz.launch("student-1").page.text
    assert "Change it for question 2 too" in teacher.visit("/questions/1/edit").text
    teacher.submit("Save", {"passage": "A *pond*.", "formats_passage": True})
    page = quiz.launch("student-1").page
    assert [each.text for each in page.soup.select(".passage em")] == ["pond", "pond"]
    assert "The same passage" in page.text


def varied_questions(image, other_image):
    choice = {
        "kind": "choice",
        "options": [{"text": r"\(x<1\)", "feedback": "Yes; -1"}, other_image, "=A1"],
    }
    return [
        QuestionValues(
            f"- Why, Zoë?\n\n{image}\n\n```python\nif x:\n    go()\n```",
            ["It is <less> dense || light.", "+1;-2"],
            2.5,
            ideas=[
                {"text": "dense", "share": 1 / 3, "hint": "Mass?"},
                {"text": "less", "share": 2 / 3, "hint": ""},
            ],
            wrong_answers=[{"text": "air", "feedback": "No.", "penalty": 0.5, "cap": 0.25}],
            hint="Think\x0b.",
            step=0.5,
            strictness=-0.5,
            passage='A lake; "cold". ' * 3000,
            marking_notes="Be kind.",
            answer_language="en",
        ),
        QuestionValues(
            "How fast?", ["9.8 ± 0.2 m/s"], answer_kind={"kind": "number", "missing_unit_cost": 0.5}
        ),
        QuestionValues("Which symbol?", ["Co"], answer_kind={"kind": "exact", "case": True}),
        QuestionValues(
            "Which?", [r"\(x<1\)", "=A1"], answer_kind={**choice, "several": True}, keeps_order=True
        ),
        QuestionValues("What is 6 times 7?", ["42"], kind_is_suggested=True),
    ]


def without_own_data(content):
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            content = next(archive.read(p) for p in archive.namelist() if p.startswith("q"))
    return content.replace(own.NAME.encode(), b"ignored")


@pytest.mark.parametrize("name", ["Moodle XML", "QTI", "A table"])
def test_what_is_exported_is_imported_whole_in_another_course(site, name):
    quiz = site.place_quiz()
    teacher = quiz.launch("teacher")
    pictures = add_picture(site, teacher), add_picture(site, teacher, colour="red")
    with site.database.begin() as session:
        row = session.get(Quiz, quiz.id)
        row.questions.clear()
        for values in varied_questions(*pictures):
            add_question(session, actor(session), row, values)
        row.pools, row.questions[1].pool, row.questions[2].pool = {"Short": 1}, "Short", "Short"
    teacher.visit("/bank")
    teacher.submit("Add these tags", {"all": True, "tags": "one, two"})
    teacher.visit(f"/quizzes/{quiz.id}/edit")
    content = teacher.submit(name).content

    importer = Importer(site)
    importer.teacher = site.place_quiz(course_id=site.lms.add_course("Chemistry")).launch("teacher")
    assert not importer.upload(content, "file", "/imports/questions").soup.select(".notice.warn")
    assert "Imported 5 questions" in importer.teacher.submit("Create the quiz").text
    with site.database() as session:
        original, copy = session.get(Quiz, quiz.id), session.get(Quiz, importer.quiz_id)
        before, after = (
            [(QuestionValues.of(q), q.pool) for q in each.questions] for each in (original, copy)
        )
        assert (after, copy.pools) == (before, original.pools)
        assert len(session.scalars(select(Image).filter_by(course_id=copy.course_id)).all()) == 2
    assert rows(site, BankQuestion)[-1].tags == ["one", "two"]

    if name != "A table":
        as_an_lms_reads = read_questions(without_own_data(content), "q").questions
        assert [q.answer_kind for q in as_an_lms_reads] == [
            None,
            "number",
            "exact",
            "choice",
            "number",
        ]
        assert as_an_lms_reads[3].references == (r"\(x<1\)", "=A1")


@pytest.mark.parametrize("name", ["Moodle XML", "A table"])
def test_an_edit_to_an_exported_file_is_not_undone_by_its_hidden_part(site, name):
    teacher = site.place_quiz((*ICE, {"hint": "Think."})).launch("teacher")
    teacher.visit("/bank")
    content = teacher.submit(name).content
    edited = content.replace(b"ice float", b"wood float", 2 if name == "Moodle XML" else 1)
    [question] = read_questions(edited, "q").questions
    assert question.prompt == "Why does wood float on water?"
    assert question.hint == "Think." or "edited after its export" in question.notes[0]
