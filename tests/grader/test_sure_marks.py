"""An unflagged mark is a claim. These answers look like others that have a different mark."""

from dataclasses import replace

import pytest

from grader import Grader, Idea, MarkedAnswer, Question, Verdict, WrongAnswer

ICE = Question("Why does ice float on water?", ("Ice is less dense than liquid water.",))
LIVER = Question("Give two functions of the liver.", ("It produces bile and stores glycogen.",))
MISSPELT = [
    ("Give the past tense of bring.", "brought", "brougth"),
    ("Name the green pigment in leaves.", "chlorophyll", "clorophyll"),
    ("How does one say 'coffee' in Paris?", "café", "cafe"),
    ('What does "xyz".upper() return?', "XYZ", "xyz"),
    (
        "Add the capital letters: she left rome in june.",
        "She left Rome in June.",
        "she left rome in june.",
    ),
    ("Punctuate: lets eat grandma", "Let's eat, Grandma.", "Let's eat Grandma."),
    ("Which function writes a line?", "println(x)", "pritnln(x)"),
    ("Which genotype shows the trait?", "tt", "TT"),
]


@pytest.fixture(scope="module")
def grader():
    return Grader()


def verdict(grader, question, answer, marks=()):
    [result] = grader.assess(question, [answer], marks)
    return result.mark, result.needs_review


@pytest.mark.parametrize(
    ("reference", "answer"),
    [
        ("aa", "AA"),
        ("aa", "It is Aa."),
        ("AaBb", "aabb"),
        ("n!", "n"),
        ("(n-1)!", "(n-1)"),
        ("5!", "5"),
        ("f'(x) > 0", "f(x) > 0"),
        ("f'(x) > 0", "f''(x) > 0"),
        ("f(x) > 0", "f'(x) > 0"),
        ("5 mg", "5 Mg"),
    ],
)
def test_case_primes_and_factorials_make_another_answer(grader, reference, answer):
    question = Question("What is it?", (reference,))
    assert verdict(grader, question, answer)[0] == 0
    assert verdict(grader, question, reference) == (1, False)
    assert grader.group(question, [reference, answer]) == [0, 1]


@pytest.mark.parametrize(
    ("reference", "answer"),
    [("!done", "done"), ("cd ..", "cd ."), ("F♯", "F"), ("toString", "tostring"), ("5", "5!")],
)
def test_a_difference_that_may_be_the_point_is_flagged(grader, reference, answer):
    assert verdict(grader, Question("What is it?", (reference,)), answer)[1]


@pytest.mark.parametrize(
    ("reference", "answer"),
    [
        ("Oslo", "oslo"),
        ("Oslo", 'It\'s "Oslo"!'),
        ("DNA", "dna"),
        ("vitamin C", "'vitamin C'"),
        ("f'(x) > 0", "f'(x)>0"),
        ("Ice is less dense than water.", "ice is less dence than water"),
    ],
)
def test_a_difference_that_is_not_the_point_keeps_sure_full_marks(grader, reference, answer):
    assert verdict(grader, Question("What is it?", (reference,)), answer) == (1, False)


def test_a_misspelling_earns_nothing_when_spelling_is_asked_for(grader):
    question = Question("Spell the month after January.", ("February",))
    assert verdict(grader, question, "Febuary")[0] == 0


@pytest.mark.parametrize(("prompt", "reference", "misspelt"), MISSPELT)
def test_a_mark_on_a_misspelling_never_reaches_the_reference(grader, prompt, reference, misspelt):
    question = Question(prompt, (reference,))
    marks = [MarkedAnswer(question, misspelt, 0)]
    assert verdict(grader, question, misspelt) != (1, False)
    assert verdict(grader, question, misspelt, marks) == (0, False)
    assert verdict(grader, question, reference, marks) == (1, False)
    assert grader.group(question, [reference, misspelt]) == [0, 1]


def test_marks_on_misspellings_do_not_lower_the_right_word_in_a_sentence(grader):
    question = Question("Name the green pigment in leaves.", ("chlorophyll",))
    slips = ["clorophyll", "chlorophyl", "chlorofyll", "The pigment is clorophyl"]
    marks = [MarkedAnswer(question, slip, 0) for slip in slips]
    assert verdict(grader, question, "The green pigment is chlorophyll", marks)[0] == 1


@pytest.mark.parametrize(
    ("marked", "mark", "alike"),
    [
        ("it is lighter", 1, "It is lighter!"),
        ("it is lighter", 0, "It is lighter!"),
        ("ice is less dense than liquid water", 0, "ICE is less dense than liquid water"),
        ("I don't know", 1, "i don't know."),
    ],
)
def test_likeness_to_a_marked_answer_does_not_make_a_mark_sure(grader, marked, mark, alike):
    marks = [MarkedAnswer(ICE, text, mark) for text in (marked, f"{marked}.", f"{marked}..")]
    assert verdict(grader, ICE, alike, marks)[1]


def test_an_answer_that_was_sure_stays_so_beside_a_like_one_with_that_mark(grader):
    marks = [MarkedAnswer(ICE, "Water is denser than ice", 1)]
    assert verdict(grader, ICE, "water is denser than ice.", marks) == (1, False)


@pytest.mark.parametrize(
    ("prompt", "reference", "wrong", "answer"),
    [
        (
            "How many dimensions of an array parameter must be specified?",
            "All the dimensions, except the first one",
            "All of the dimensions must be specified",
            "All of the dimensions must be specified, except the first one",
        ),
        (
            "When does a metal bar conduct a current?",
            "It conducts when a voltage is applied across it",
            "It conducts",
            "The bar conducts if you apply a voltage across it",
        ),
        (
            "Why is it warmer in summer?",
            "Because of the tilt of the axis",
            "The Earth is closer to the Sun in summer",
            "The tilt of the axis, not because the Earth is closer to the Sun",
        ),
    ],
)
def test_a_right_answer_may_use_a_known_wrong_answers_words(
    grader, prompt, reference, wrong, answer
):
    question = Question(prompt, (reference,), wrong_answers=(WrongAnswer(wrong),))
    assert verdict(grader, question, answer)[0] == 1
    assert verdict(grader, question, wrong) == (0, False)


@pytest.mark.parametrize(
    "answer",
    [
        "Because of the tilt of the axis, the Earth is closer to the Sun in summer",
        "The axis is tilted. Also we are nearer to the sun then.",
    ],
)
def test_a_right_answer_that_adds_a_known_mistake_is_flagged_below_full_marks(grader, answer):
    wrong = WrongAnswer("The Earth is closer to the Sun in summer", "It is farthest in July.")
    question = Question(
        "Why is it warmer in summer?", ("Because of the tilt of the axis",), wrong_answers=(wrong,)
    )
    [result] = grader.assess(question, [answer])
    assert result.mark < 1
    assert result.needs_review and result.feedback.endswith(f"This may apply: {wrong.feedback}")


def test_a_known_wrong_answer_may_differ_from_the_reference_only_in_case(grader):
    question = Question("Name Norway's capital.", ("Oslo",), wrong_answers=(WrongAnswer("oslo"),))
    assert verdict(grader, question, "oslo") == (0, False)
    assert verdict(grader, question, "Oslo") == (1, False)
    assert verdict(grader, question, "OSLO")[1]


@pytest.mark.parametrize("share", [0.2, 0.04, 0.35, 1 / 3])
def test_with_no_chosen_step_marks_are_sums_of_the_ideas_shares(grader, share):
    ideas = (Idea("It produces bile", share), Idea("It stores glycogen", 1 - share))
    answers = ["makes bile", "stores glycogen", "makes bile, stores glycogen", "pumps blood"]
    results = grader.assess(replace(LIVER, ideas=ideas), answers)
    assert [result.mark for result in results] == pytest.approx([share, 1 - share, 1, 0])
    assert [finding.verdict for finding in results[0].findings] == [Verdict.FOUND, Verdict.MISSING]


def test_one_mark_on_many_wordings_teaches_no_more_than_on_one(grader):
    wordings = ["it is cold", "It is cold", "It is cold.", "I think it is cold!"]
    marks = [MarkedAnswer(ICE, wording, 1) for wording in wordings]
    assert grader.assess(ICE, ["it is frozen"], marks) == grader.assess(
        ICE, ["it is frozen"], marks[-1:]
    )


def test_a_part_mark_on_a_lone_idea_invents_no_second_idea(grader):
    [result] = grader.assess(ICE, ["it is light"], [MarkedAnswer(ICE, "it is light", 0.5)])
    assert [finding.idea for finding in result.findings] == ["Ice is less dense than liquid water"]


def test_feedback_on_a_wrong_detail_says_what_to_look_at(grader):
    [result] = grader.assess(Question("How many orders are there?", ("n!",)), ["n"])
    assert "Check the exact numbers, units, symbols and terms" in result.feedback
