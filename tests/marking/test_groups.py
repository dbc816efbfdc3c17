from lti_app.marking.groups import MAX_TEXTS
from lti_app.models import Answer, Quiz
from tests.marking.classes import UNSURE, Said, marks, open_answer, seed, shown, start_marking
from tests.support.site import ICE, LEAVES
from tests.support.staff import examples


def lessons(quiz):
    with quiz.site.database() as session:
        [question] = session.get(Quiz, quiz.id).questions
        return [(example.answer, example.mark) for example in examples(session, question)]


def test_a_groups_mark_covers_only_what_was_shown_and_a_pulled_out_answer_stays_out(site):
    quiz = site.place_quiz()
    first, twin, alike, odd = seed(
        quiz,
        Said("it floats", 0.5, UNSURE, group=1, expected_error=0.9),
        Said("it floats", 0.5, UNSURE, group=1, expected_error=0.9),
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
    assert "Flagged" in teacher.page.text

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
        quiz,
        Said("air", 0, UNSURE, expected_error=1),
        Said("air", 0, UNSURE),
        Said("100% <b>cold</b>"),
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
    seed(quiz, Said("air", 0, UNSURE, expected_error=1), Said("air", 0, UNSURE), Said("cold"))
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
    assert [row.text.strip() for row in rows] == ["answer 50", "answer 51"]


def test_a_search_is_marked_at_once_less_what_is_unticked(site):
    quiz = site.place_quiz()
    ids = seed(quiz, *map(Said, ["air in it", "air in it", "bubbles of air", "no air", "cold"]))
    teacher = open_answer(quiz, ids[2])
    teacher.submit("Give 2 points")
    teacher.follow("All answers")
    assert teacher.submit("Mark the ticked together").status == 400
    teacher.visit("/questions/1/marking/answers?q=air")
    page = teacher.submit("Mark all 4 together")
    assert shown(teacher) == ["air in it", "bubbles of air", "no air"]
    assert "4 chosen answers" in page.text
    assert "bubbles of air You gave 2" in page.text
    assert "Accept" not in page.text

    included = {"included": [str(ids[0]), str(ids[2])], "comment": "It is not the air."}
    assert "to 3 answers" in teacher.submit("Give 0.5 points", included).text
    assert marks(site) == dict.fromkeys(ids[:3], 0.25)
    with site.database() as session:
        answers = [session.get(Answer, each) for each in ids]
        assert {answer.mark.comment for answer in answers[:3]} == {"It is not the air."}
        assert not answers[3].flagged, "leaving it out of a search says nothing of its group"
    teacher.submit("Undo")
    assert marks(site) == {ids[2]: 1}


def test_a_selection_holds_only_the_questions_own_answers(site):
    quiz = site.place_quiz(ICE, LEAVES)
    ice, leaves = seed(quiz, (Said("air"), Said("paint")))
    teacher = quiz.launch("teacher")
    teacher.visit(f"/questions/1/marking/together?with={ice}&with={leaves}&with={10**30}")
    assert shown(teacher) == ["air"]
    many = "&".join(f"with={number}" for number in range(101))
    assert "At most 100" in teacher.visit(f"/questions/1/marking/together?{many}").text


def test_answers_that_mean_the_same_share_a_screen_and_a_denial_does_not(site):
    quiz = site.place_quiz()
    alike = ["It has bubbles of air trapped in it.", "There are air bubbles trapped in it."]
    texts = [*alike, "There are no air bubbles trapped in it.", "It is very cold."]
    for number, text in enumerate(texts, 1):
        quiz.submit(f"student-{number}", text)
    site.work()
    site.skip_waiting()
    site.work()
    assert shown(open_answer(quiz, 1)) == alike

    teacher = quiz.launch("teacher")
    assert "2 students It has bubbles" in teacher.visit(f"/quizzes/{quiz.id}/insight").text
    teacher.follow(alike[0])
    assert shown(teacher) == alike
    teacher.submit("Give 1 point")
    assert marks(site) == {1: 0.5, 2: 0.5}
