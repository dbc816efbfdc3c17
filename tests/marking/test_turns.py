from sqlalchemy import select

from grader.types import Reason
from lti_app.marking import sample
from lti_app.models import Answer, Assessment, Membership, ReleasePolicy, SampledAnswer
from tests.marking.classes import UNSURE, Said, marks, open_answer, seed, shown, start_marking
from tests.support.assessing import answers_of, assess, finish_learning


def test_the_queue_serves_the_unjudged_then_the_flagged_then_what_teaches_most(site):
    quiz = site.place_quiz()
    seed(
        quiz,
        Said("sure, dull", worth=0.1),
        Said("sure, telling", worth=0.9),
        Said("unsure, dull", reasons=UNSURE, worth=0.2),
        Said("unsure, telling", reasons=UNSURE, worth=0.5),
        Said("la glace", 0, (Reason.OTHER_LANGUAGE,)),
    )
    teacher = start_marking(quiz)
    assert "3 need a person" in teacher.page.text
    assert "Accept" not in teacher.page.text, "an unjudged answer's zero is no suggestion"
    served = shown(teacher)
    teacher.submit("Give 1 point")
    assert shown(teacher) == ["unsure, telling"]
    teacher.submit("Skip")
    while shown(teacher):
        served += shown(teacher)
        teacher.submit("Accept")
    assert served == ["la glace", "unsure, dull", "sure, telling", "sure, dull"]

    teacher.submit("Return to the skipped")
    assert shown(teacher) == ["unsure, telling"]
    teacher.submit("Accept")
    finish_learning(site)
    assert "A person has marked every answer" in teacher.reload().text


def test_spot_checks_are_marked_blind_and_compared_with_what_the_grader_said_before(site):
    quiz = site.place_quiz()
    seed(
        quiz,
        *(Said(f"doubtful {n}", 0.5, UNSURE) for n in range(11)),
        *(Said(f"sure {n}") for n in range(12)),
    )
    teacher = start_marking(quiz)
    kinds = ""
    while shown(teacher):
        is_check = "Give your own mark" in teacher.page.text
        kinds += "C" if is_check else "d"
        assert is_check == shown(teacher)[0].startswith("sure")
        assert is_check != ("Accept" in teacher.page.text)
        teacher.submit("Give 0 points" if kinds.count("C") == 1 else "Give 2 points")
    assert kinds == "dddddCdddCdddCCC"

    with site.database.begin() as session:
        drawn = session.scalars(select(SampledAnswer).order_by(SampledAnswer.id)).all()
        assert [each.answer.mark.share for each in drawn] == [0, 1, 1, 1, 1]
        # Later assessments neither flatter the sample nor move a grade unannounced.
        nothing = session.scalars(select(Assessment).filter_by(mark=0.5)).first()
        nothing.mark, nothing.reasons = 0, []
        drawn[0].answer.latest = nothing
        session.scalars(select(Answer).filter_by(mark_id=None)).first().latest = nothing
    finish_learning(site)
    text = teacher.reload().text
    assert "agreed on 4 of 5 spot checks" in text
    assert "between 38% and 96%" in text
    assert "would now change 1 grade" in text
    assert "Preview the regrade" in teacher.page.soup.select_one("[data-keys=Enter]").text

    teacher.follow("Check more at random")
    assert "Give your own mark" in teacher.page.text


def test_a_draw_can_fall_on_any_answer(site):
    ids = seed(site.place_quiz(), *(Said(str(n), worth=n) for n in range(3)))
    drawn = set()
    with site.database() as session:
        for _ in range(80):
            drawn.add(sample.draw(session, ids))
            session.rollback()
    assert drawn == set(ids)


def test_markers_are_served_different_answers_and_never_overwrite_each_other_unawares(site):
    quiz = site.place_quiz()
    first, _ = seed(quiz, Said("one", 1, UNSURE, worth=0.9), Said("two", 1, UNSURE))
    teacher, assistant = start_marking(quiz), start_marking(quiz, "assistant")
    assert (shown(teacher), shown(assistant)) == (["one"], ["two"])

    assistant.visit(f"/answers/{first}/marking")
    assistant.submit("Give 0 points")
    page = teacher.submit("Give 2 points", {"comment": "Well put."})
    assert page.status == 409
    assert "Asa Assistant gave 0 / 2" in page.text
    assert marks(site) == {first: 0}

    teacher.submit("Give 2 points")
    assert marks(site) == {first: 1}
    page = assistant.visit(f"/answers/{first}/marking")
    assert "Well put." in page.text
    assert "Only a teacher can change" in page.text


def test_markers_divide_the_queue_and_compare_their_strictness(site):
    quiz = site.place_quiz()
    ids = seed(quiz, *(Said(f"answer {n}", 0.5, UNSURE) for n in range(16)))
    teacher, assistant = quiz.launch("teacher"), quiz.launch("assistant")
    both = [str(site.person_id(marker)) for marker in (teacher, assistant)]
    teacher.visit(f"/quizzes/{quiz.id}/marking")
    assert teacher.submit("Save", {"marker": both[:1]}).status == 400
    teacher.visit(f"/quizzes/{quiz.id}/marking")
    teacher.submit("Save", {"marker": both})

    for user_id, button in (("teacher", "Give 2 points"), ("assistant", "Give 0 points")):
        marker = start_marking(quiz, user_id)
        while shown(marker):
            marker.submit(button)
    assert marks(site).keys() == set(ids)
    text = teacher.reload().text
    generous = sum(marks(site).values())
    assert f"Tess Teacher {generous:.0f} 50% of the points more generous" in text
    assert f"Asa Assistant {16 - generous:.0f} 50% of the points stricter" in text


def test_the_portion_of_a_marker_who_has_left_returns_to_the_queue(site):
    quiz = site.place_quiz()
    ids = seed(quiz, *(Said(f"answer {n}", 0.5, UNSURE) for n in range(6)))
    teacher, assistant = quiz.launch("teacher"), quiz.launch("assistant")
    both = [site.person_id(marker) for marker in (teacher, assistant)]
    teacher.visit(f"/quizzes/{quiz.id}/marking")
    teacher.submit("Save", {"marker": [*map(str, both)]})
    with site.database.begin() as session:
        session.scalars(select(Membership).filter_by(person_id=both[1])).one().active = False

    teacher.follow("Mark question 1")
    while shown(teacher):
        teacher.submit("Accept")
    assert marks(site).keys() == set(ids)


def test_the_screen_does_not_say_that_a_student_has_a_grade_or_lacks_a_score_untruly(site):
    quiz = site.place_quiz(release=ReleasePolicy.AFTER_REVIEW)
    moved, failed = (assess(site, quiz.submit(f"student-{n}", f"air {n}"), 1) for n in (1, 2))
    assess(site, moved, 0, model="second")
    assess(site, failed, Reason.ERROR)
    texts = [open_answer(quiz, answers_of(site, each)[0].id).page.text for each in (moved, failed)]
    assert "Its grade is 2 for now" in texts[0]
    assert "It keeps its earlier 2 / 2" in texts[1]
