"""What known mistakes cost, and what a teacher's ticks teach."""

from dataclasses import replace

import pytest

from grader import MAX_TEXT_LENGTH, Grader, Idea, MarkedAnswer, Question, Verdict, WrongAnswer

DENSE, BONDS = "Ice is less dense than water", "Hydrogen bonds hold its molecules apart"
QUESTION = Question(
    "Why does ice float on water?",
    (f"{DENSE}, because {BONDS.lower()}.",),
    ideas=(Idea(DENSE, 0.5), Idea(BONDS, 0.5)),
    wrong_answers=(WrongAnswer("Ice has air in it", penalty=0.5),),
)


def test_ticks_teach_which_answers_say_an_idea():
    unseen = "It is less dense since it forms an open lattice."
    said = ["Less dense, with an open lattice.", "Its lattice is open, so it is less dense."]
    said += ["The open lattice makes it less dense.", "It has an open lattice and low density."]
    marks = [MarkedAnswer(QUESTION, text, 1, ticks=(True, True, False)) for text in said]
    marks.append(MarkedAnswer(QUESTION, "It is less dense.", 0.5, ticks=(True, False, False)))
    (cold,), (taught, plain) = (
        Grader().assess(QUESTION, [unseen]),
        Grader().assess(QUESTION, [unseen, "Ice has a lower density."], marks),
    )
    assert cold.mark < 1 and cold.findings[1].verdict is not Verdict.FOUND
    assert (taught.mark, taught.findings[1].verdict, plain.mark) == (1, Verdict.FOUND, 0.5)
    assert taught.expected_error < cold.expected_error


def test_ticks_teach_which_answers_make_a_mistake_and_it_costs_its_penalty():
    right = f"{DENSE}, as hydrogen bonds keep the molecules apart"
    made = ["and gas is trapped inside", "with gas trapped in it", "and it traps gas", "plus gas"]
    marks = [MarkedAnswer(QUESTION, f"{right} {m}.", 0.5, ticks=(True,) * 3) for m in made]
    marks += [MarkedAnswer(QUESTION, right + end, 1, ticks=(True, True, False)) for end in ".!"]
    faulty, sound = Grader().assess(QUESTION, [f"{right} and trapped gas.", right], marks)
    assert (faulty.mistakes, faulty.mark, sound.mistakes, sound.mark) == ((0,), 0.5, (), 1)


def test_some_of_the_ideas_can_be_enough():
    either = replace(QUESTION, ideas_total=2)
    assert [Grader().assess(each, [f"{DENSE}."])[0].mark for each in (QUESTION, either)] == [0.5, 1]


def test_ticks_for_another_rubric_are_refused():
    with pytest.raises(ValueError, match="1 ticks for a rubric of 3 items"):
        Grader().assess(QUESTION, ["Air."], [MarkedAnswer(QUESTION, "Cold.", 0, ticks=(True,))])


def test_a_group_never_joins_an_answer_to_its_negation_or_to_another_number():
    plain = Question(QUESTION.prompt, (DENSE,))
    answers = ["Ice has lower density than the water", "Because ice has a lower density than water"]
    answers += ["Ice is not less dense than water", "Ice is 9% less dense than water"]
    first, second, *others = Grader().group(plain, answers, Grader().assess(plain, answers))
    assert first == second and len({first, *others}) == 3


@pytest.mark.parametrize("mark", [0, 0.5, 1])
@pytest.mark.parametrize("ticks", [(), (True, False, False)])
@pytest.mark.parametrize(
    "unjudged", ["x" * (MAX_TEXT_LENGTH + 1), "Лёд легче жидкой воды"], ids=len
)
def test_a_teachers_mark_settles_an_answer_that_could_not_be_judged(unjudged, ticks, mark):
    marks = [MarkedAnswer(QUESTION, unjudged, mark, ticks=ticks)]
    settled, other = Grader().assess(QUESTION, [unjudged, QUESTION.references[0]], marks)
    assert (settled.mark, settled.needs_review, other.mark) == (mark, False, 1)


@pytest.mark.parametrize("strictness", [0, 0.25])
def test_a_teachers_ticks_explain_their_mark_at_any_strictness(strictness):
    marked = MarkedAnswer(QUESTION, f"{DENSE}.", 0.5, ticks=(False, True, False))
    (result,) = Grader().assess(replace(QUESTION, strictness=strictness), [marked.answer], [marked])
    assert [each.verdict for each in result.findings] == [Verdict.MISSING, Verdict.FOUND]
