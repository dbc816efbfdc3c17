import re
from dataclasses import replace

from sqlalchemy import select

from grader.types import Reason
from lti_app.grades.assessments import FAILED, to_row
from lti_app.grades.totals import is_held
from lti_app.models import Answer, Delivery, Membership, ReleasePolicy
from tests.marking.classes import UNSURE, Said, marks, open_answer, seed, shown, start_marking
from tests.support.assessing import answers_of, assess, finish_learning
from tests.support.site import ICE, LEAVES


def test_the_queue_serves_the_unjudged_and_then_what_should_cut_the_error_most(site):
    quiz = site.place_quiz(tolerance=0)
    seed(
        quiz,
        Said("nearly sure", expected_error=0.1),
        Said("unsure", reasons=UNSURE, expected_error=0.5),
        Said("said twice", expected_error=0.3),
        Said("said twice", expected_error=0.3),
        Said("la glace", 0, (Reason.OTHER_LANGUAGE,)),
    )
    teacher = start_marking(quiz)
    assert "About 4 more marks: with so few answers" in teacher.page.text
    assert "Accept" not in teacher.page.text, "an unjudged answer's zero is no suggestion"
    served = shown(teacher)
    teacher.submit("Give 1 point")
    assert shown(teacher) == ["unsure"]
    teacher.submit("Skip")
    while shown(teacher):
        served += shown(teacher)
        teacher.submit("Accept")
    assert served == ["la glace", "said twice", "nearly sure"]

    teacher.submit("Return to the skipped")
    assert shown(teacher) == ["unsure"]
    teacher.submit("Accept")
    assert "Done: a person has marked every answer" in teacher.reload().text


def test_the_queue_runs_over_the_whole_quiz_and_weighs_points(site):
    quiz = site.place_quiz(ICE, (*LEAVES[:2], 20), tolerance=0)
    seed(quiz, (Said("air", expected_error=0.4), Said("paint", expected_error=0.2)))
    teacher = quiz.launch("teacher")
    teacher.visit(f"/quizzes/{quiz.id}/marking")
    teacher.follow("Start marking")
    assert shown(teacher) == ["paint"]
    assert "You gave 20 / 20" in teacher.submit("Accept").text
    assert shown(teacher) == ["air"]
    teacher.follow("Back")
    assert shown(teacher) == ["paint"]
    teacher.submit("Undo")
    assert marks(site) == {}


def mark_until_it_stops(teacher, points_for):
    """Returns a letter for each mark: C for a random check."""
    kinds = ""
    while shown(teacher):
        is_check = "Give your own mark" in teacher.page.text
        assert is_check != ("Accept" in teacher.page.text)
        kinds += "C" if is_check else "m"
        teacher.submit(f"Give {points_for(is_check)} points")
    return kinds


def test_blind_checks_that_go_badly_put_off_the_end_whatever_is_accepted_between_them(site):
    runs = []
    for prompt, points_in_checks in (("Why?", 2), ("How?", 0)):
        quiz = site.place_quiz((prompt, *ICE[1:]), tolerance=0.1)
        seed(quiz, *(Said(f"answer {n}") for n in range(24)))
        teacher = start_marking(quiz)
        runs.append(mark_until_it_stops(teacher, [2, points_in_checks].__getitem__))
    good, bad = runs
    assert good.count("C") == 3
    assert bad.startswith("mmmmCmmmmC")
    assert len(good) + 4 < len(bad)


def test_done_waits_for_a_regrade_and_then_the_doubtful_are_released(site):
    quiz = site.place_quiz(release=ReleasePolicy.WHEN_SURE, tolerance=0.2)
    ids = seed(quiz, *(Said(f"answer {n}", 1, UNSURE, expected_error=0.2) for n in range(20)))
    teacher = start_marking(quiz)
    assert teacher.send(f"/quizzes/{quiz.id}/marking/accept").status == 409
    assert "Release all anyway" in teacher.visit(f"/quizzes/{quiz.id}/results").text
    teacher.follow("Start marking")
    count = len(mark_until_it_stops(teacher, lambda _: 2))
    assert "The grader is learning" in teacher.page.text
    finish_learning(site)

    left = sorted(set(ids) - set(marks(site)))
    with site.database.begin() as session:
        changed = session.get(Answer, left[0])
        changed.latest = to_row(replace(FAILED, mark=0.5, reasons=UNSURE), changed.wording_id)
    assert "One step left: confirm 1 changed grade" in teacher.reload().text
    teacher.follow("Preview the regrade")
    teacher.submit("Apply all")

    text = teacher.visit(f"/quizzes/{quiz.id}/marking").text
    stated = re.search(r"Done: totals are probably within ([.\d]+) of 2 points of yours", text)
    assert 0 < float(stated[1]) <= 0.4
    assert f"A person has marked {count} of 20" in text
    with site.database() as session:
        assert all(is_held(session.get(Answer, each).attempt) for each in left)
    assert quiz.launch("assistant").send(f"/quizzes/{quiz.id}/marking/accept").status == 403
    assert "Nothing waits" in teacher.submit(f"Release {len(left)} doubtful marks").text
    with site.database() as session:
        answers = [session.get(Answer, each) for each in left]
        assert not any(answer.flagged or is_held(answer.attempt) for answer in answers)
        assert len(session.scalars(select(Delivery).filter_by(state="waiting")).all()) == 20


def test_a_student_near_the_pass_mark_is_served_before_done(site):
    quiz = site.place_quiz(tolerance=0.3)
    *_, near = seed(
        quiz, *(Said(f"answer {n}", 1, expected_error=0.02) for n in range(30)), Said("so-so", 0.5)
    )
    teacher = quiz.launch("teacher")
    teacher.visit(f"/quizzes/{quiz.id}/settings")
    assert (
        "Each grade boundary must" in teacher.submit("Save settings", {"boundaries": "half"}).text
    )
    teacher.submit("Save settings", {"boundaries": "45, 47,5%"})
    assert (
        teacher.visit(f"/quizzes/{quiz.id}/settings").soup.select_one("[name=boundaries]")["value"]
        == "45 47.5"
    )
    teacher = start_marking(quiz)
    assert len(mark_until_it_stops(teacher, lambda _: 2)) in (3, 4)
    assert near in marks(site)


def test_markers_are_served_different_answers_and_never_overwrite_each_other_unawares(site):
    quiz = site.place_quiz()
    first, _ = seed(quiz, Said("one", 1, UNSURE, expected_error=0.9), Said("two", 1, UNSURE))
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
    quiz = site.place_quiz(tolerance=0)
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
    quiz = site.place_quiz(tolerance=0)
    ids = seed(quiz, *(Said(f"answer {n}", 0.5, UNSURE) for n in range(6)))
    teacher, assistant = quiz.launch("teacher"), quiz.launch("assistant")
    both = [site.person_id(marker) for marker in (teacher, assistant)]
    teacher.visit(f"/quizzes/{quiz.id}/marking")
    teacher.submit("Save", {"marker": [*map(str, both)]})
    with site.database.begin() as session:
        session.scalars(select(Membership).filter_by(person_id=both[1])).one().active = False

    teacher.follow("Mark question 1")
    while shown(teacher):
        teacher.submit("Give 1 point")
    assert marks(site).keys() == set(ids)


def test_the_screen_does_not_say_that_a_student_has_a_grade_or_lacks_a_score_untruly(site):
    quiz = site.place_quiz(release=ReleasePolicy.AFTER_REVIEW)
    moved, failed = (assess(site, quiz.submit(f"student-{n}", f"air {n}"), 1) for n in (1, 2))
    assess(site, moved, 0, model="second")
    assess(site, failed, Reason.ERROR)
    texts = [open_answer(quiz, answers_of(site, each)[0].id).page.text for each in (moved, failed)]
    assert "Its grade is 2 for now" in texts[0]
    assert "It keeps its earlier 2 / 2" in texts[1]
