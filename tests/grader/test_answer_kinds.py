"""Answer kinds through the grader's front door."""

from dataclasses import replace

import pytest

from grader import Grader, Label, MarkedAnswer, Question, Reason, train
from grader.kind_settings import ExactSettings
from tests.support.strict_course import MARKED

BOILING = Question("At what temperature does ethanol boil?", ("any value from 76 to 80 °C",))
SPELLING = Question("Spell the past participle of write.", ("written",))
SQUARES = Question("Write a Python expression for the squares of xs.", ("[x * x for x in xs]",))
MAMMAL = Question("Give an example of a mammal.", ("e.g. a dog",))


def marks(question, answers, *more):
    return [(each.mark, each.needs_review) for each in Grader().assess(question, answers, *more)]


def test_the_suggested_kind_is_used_unless_one_is_given():
    assert marks(BOILING, ["78 °C", "81 °C", ""]) == [(1, False), (0, False), (0, False)]
    assert marks(replace(BOILING, answer_kind="exact"), ["78 °C"])[0][0] == 0
    cased = replace(SPELLING, answer_kind=ExactSettings(case=True))
    assert marks(cased, ["written", "Written"]) == [(1, False), (0, False)]


def test_a_kind_that_does_not_exist_or_does_not_fit_is_refused():
    with pytest.raises(ValueError, match="not an answer kind"):
        marks(replace(BOILING, answer_kind="essay"), ["78"])
    with pytest.raises(ValueError, match="number"):
        marks(replace(SPELLING, answer_kind="number"), ["78"])


def test_a_teachers_mark_covers_the_same_text_and_no_other():
    given = [MarkedAnswer(SPELLING, "writen", 0.5)]
    same, other, right = Grader().assess(SPELLING, ["writen ", "Writen", "written"], given)
    assert (same.mark, same.confidence, same.label) == (0.5, 1, Label.PARTIALLY_CORRECT)
    assert (same.findings, other.mark, right.mark) == ((), 0, 1)


@pytest.mark.parametrize(
    ("question", "answer"), [(SQUARES, "list(map(lambda x: x**2, xs))"), (MAMMAL, "an okapi")]
)
def test_what_may_be_right_goes_first_to_a_person_and_is_no_zero(question, answer):
    (result,) = Grader().assess(question, [answer])
    assert result.needs_review and "may be right" in result.cause
    assert result.mark > 0 or Reason.NOT_COMPARABLE in result.reasons
    doubtful, sure = Grader().worth_marking(question, [answer, ""])
    assert doubtful > sure == 0


def test_marks_can_overrule_a_suggested_kind_but_not_a_chosen_one():
    lenient = ["about 85 °C", "83 °C", "84 °C", "82 °C"]
    for kind, is_sure_zero in [(None, False), ("number", True)]:
        question = replace(BOILING, answer_kind=kind)
        given = [MarkedAnswer(question, answer, 1) for answer in lenient]
        assert (marks(question, ["83.5 °C"], given) == [(0, False)]) is is_sure_zero


def test_marks_on_other_kinds_teach_nothing_about_meaning():
    ice = MARKED[0].question
    harsh = [MarkedAnswer(BOILING, f"{degrees} °C", 0) for degrees in range(70, 85)]
    answers = ["Frozen water has the lower density."]
    assert Grader().assess(ice, answers, harsh) == Grader().assess(ice, answers)
    assert Grader(train([*MARKED, *harsh])).assess(BOILING, ["78 °C"])[0].mark == 1


def test_one_unusable_answer_does_not_stop_the_others():
    failed, right = Grader().assess(BOILING, [None, "78 °C"])
    assert (failed.judged, right.mark) == (False, 1)


def test_only_the_same_text_is_grouped():
    assert Grader().group(SPELLING, ["written", "Written", "written "]) == [0, 1, 0]


def test_where_a_suggested_marker_is_in_doubt_the_guess_follows_the_teacher():
    question = Question("List the three states of matter.", ("solid, liquid and gas",))
    answers = ["Things can be hard and keep their shape, or runny, or spread out like air"]
    lenient = [replace(marked, mark=1) for marked in MARKED]
    (cold,), (taught,) = (Grader().assess(question, answers, given) for given in ((), lenient))
    assert cold.needs_review and taught.needs_review
    assert taught.mark > cold.mark
    assert taught.reasons == (Reason.UNSURE,) and taught.local_mark is None


def test_an_open_question_is_sure_only_of_its_examples_and_its_listed_wrong_answers():
    question = Question("Name a bird.", ("For example, a robin (do not accept bat)",))
    results = Grader().assess(question, ["robin", "Bat.", "heron", "a fruit bat"])
    assert [(each.mark, each.needs_review) for each in results[:2]] == [(1, False), (0, False)]
    assert all(each.needs_review and "may be right" in each.cause for each in results[2:])
