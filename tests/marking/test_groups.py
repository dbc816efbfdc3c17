from lti_app.grades.graders import examples
from lti_app.marking.groups import MAX_TEXTS
from lti_app.models import Quiz
from tests.marking.classes import UNSURE, Said, marks, seed, shown, start_marking


def lessons(quiz):
    with quiz.site.database() as session:
        [question] = session.get(Quiz, quiz.id).questions
        return [(example.answer, example.mark) for example in examples(session, question)]


def test_a_groups_mark_covers_only_what_was_shown_and_a_pulled_out_answer_stays_out(site):
    quiz = site.place_quiz()
    first, twin, alike, odd = seed(
        quiz,
        Said("it floats", 0.5, UNSURE, group=1, worth=0.9),
        Said("it floats", 0.5, UNSURE, group=1, worth=0.9),
        Said("It floats.", 0.5, group=1),
        Said("IT floats", 0.5, group=1),
    )
    teacher = start_marking(quiz)
    assert shown(teacher) == ["it floats", "It floats.", "IT floats"]
    assert "4 like answers" in teacher.page.text
    assert teacher.submit("Give 0 points", {"included": []}).status == 400

    seed(quiz, Said("it floats!", 0.5, group=1))
    teacher.submit("Give 0 points", {"included": [str(first), str(alike)]})
    assert marks(site) == {first: 0, twin: 0, alike: 0}
    assert lessons(quiz) == [("it floats", 0), ("It floats.", 0)]
    assert shown(teacher) == ["IT floats"]
    assert "1 needs a person" in teacher.page.text

    teacher.submit("Undo")
    assert (marks(site), lessons(quiz)) == ({}, [])
    assert shown(teacher) == ["it floats", "It floats.", "it floats!"]
    teacher.visit(f"/answers/{odd}/marking")
    assert shown(teacher) == ["IT floats"]


def test_a_large_group_is_shown_a_part_at_a_time(site):
    quiz = site.place_quiz()
    seed(quiz, *(Said("so" + "!" * n, 0, UNSURE, group=1) for n in range(MAX_TEXTS + 2)))
    teacher = start_marking(quiz)
    teacher.submit("Accept")
    assert (len(marks(site)), len(shown(teacher))) == (MAX_TEXTS, 2)


def test_marks_are_gone_over_and_changed_and_one_for_a_single_student_does_not_spread(site):
    quiz = site.place_quiz()
    first, twin, other = seed(
        quiz, Said("air", 0, UNSURE, worth=1), Said("air", 0, UNSURE), Said("100% <b>cold</b>")
    )
    teacher = start_marking(quiz)
    teacher.submit("Give 1 point", {"comment": "Say why.\nSee chapter 2."})
    offered = [each["data-comment"] for each in teacher.page.soup.select("[data-comment]")]
    assert offered == ["Say why.", "See chapter 2."]
    assert shown(teacher) == ["100% <b>cold</b>"]
    for bad in ("2.5", "-1", "nan", "two", ""):
        page = teacher.submit("Give", {"points": bad, "comment": "Kept."})
        assert page.status == 400
        assert "from 0 to 2 points" in page.text
        assert page.soup.textarea.get_text() == "Kept."
    teacher.submit("Give", {"points": "1,5"})

    teacher.follow("All answers")
    assert "1 answer " in teacher.submit("Find", {"q": "%"}).text
    for show, count in {"needed": 0, "grader": 0, "sample": 0, "low": 2, "marked": 3}.items():
        assert len(teacher.submit("Find", {"q": "", "show": show}).soup.select("tbody tr")) == count
    teacher.follow("air")
    teacher.submit("Keep 1")
    assert shown(teacher) == ["100% <b>cold</b>"]
    teacher.follow("Back")
    teacher.follow("Pupil 2")
    teacher.submit("Give 0 points", {"comment": "Copied."})
    assert marks(site) == {first: 0.5, twin: 0, other: 0.75}
    assert lessons(quiz) == [("air", 0.5), ("100% <b>cold</b>", 0.75)]
    assert not teacher.page.soup.select("[data-comment='Copied.']")


def test_hidden_names_are_absent_from_every_marking_page_and_cannot_be_searched(site):
    quiz = site.place_quiz()
    seed(quiz, Said("air", 0, UNSURE, worth=1), Said("air", 0, UNSURE), Said("cold"))
    teacher = start_marking(quiz)
    assert "Pupil 1" in teacher.page.text
    teacher.submit("Hide names")

    teacher = start_marking(quiz)
    teacher.follow("Answer 2")
    teacher.submit("Give 0 points")
    while shown(teacher):
        teacher.submit("Accept")
    teacher.follow("All answers")
    assert not any("Pupil" in page.html for page in teacher.history if "/marking" in page.url)
    assert "No answer fits" in teacher.submit("Find", {"q": "Pupil"}).text
    assert "3 answers" in teacher.submit("Show names").text


def test_a_typed_mark_is_refused_if_the_points_have_changed_under_the_marker(site):
    quiz = site.place_quiz()
    [answer_id] = seed(quiz, Said("air", 0, UNSURE))
    teacher = start_marking(quiz)
    with site.database.begin() as session:
        session.get(Quiz, quiz.id).questions[0].points = 10
    assert teacher.submit("Give", {"points": "2"}).status == 409
    assert marks(site) == {}
    teacher.submit("Give", {"points": "10"})
    assert marks(site) == {answer_id: 1}


def test_a_long_list_of_answers_is_paged(site):
    quiz = site.place_quiz()
    seed(quiz, *(Said(f"answer {number}", 0, UNSURE) for number in range(52)))
    teacher = start_marking(quiz)
    assert len(teacher.follow("All answers").soup.select("tbody tr")) == 50
    rows = teacher.follow("Next").soup.select("tbody th")
    assert [row.text for row in rows] == ["answer 50", "answer 51"]
