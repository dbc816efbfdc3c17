from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader import Grader, Idea, MarkedAnswer, Question
from grader.difficulty.check import check_question
from grader.difficulty.types import METRICS, PARSED_METRICS

pytestmark = pytest.mark.usefixtures("without_spacy")

PASSAGE = (
    "The town grew quickly after the railway came, and its market drew farmers from all over the "
    "valley. Floods were common in spring, and few houses stood near the river. The stone bridge "
    "was designed by Mara Quill, who had never built anything before."
)
COPIED = Question("Who designed the stone bridge?", ("Mara Quill",))
REWORDED = Question("Which novice planned a crossing for the market town's farmers?", ("Quill",))


def names(report):
    return [remark.name for remark in report.remarks]


def test_a_question_in_the_passages_words_is_easier_than_one_in_other_words():
    copied, reworded = check_question(COPIED, PASSAGE), check_question(REWORDED, PASSAGE)
    assert 0 < copied.difficulty < reworded.difficulty < 1
    assert copied.remarks[0].text == "The answer sits right beside the question's own words."
    assert names(reworded) == ["away_from_question_words"]
    assert names(check_question(Question("Who?", ("Quill",)), PASSAGE)) == ["no_shared_words"]


def test_without_spacy_the_other_metrics_are_measured_and_the_gap_is_named():
    report = check_question(COPIED, PASSAGE)
    assert set(report.metrics) == set(METRICS) - set(PARSED_METRICS)
    assert "named entities were left out" in report.left_out[0]


def test_the_stretches_mark_the_answer_and_the_questions_words_and_darken_near_them():
    stretches = check_question(COPIED, PASSAGE).stretches
    starts = [0, *(stretch.end for stretch in stretches)]
    texts = [(PASSAGE[at : s.end], s) for at, s in zip(starts, stretches, strict=False)]
    assert "".join(text for text, s in texts if s.is_answer) == "Mara Quill"
    assert [text for text, s in texts if s.is_match] == ["stone", "bridge", "designed"]
    assert stretches[0].shade == 0 and {s.shade for s in stretches if s.is_answer} == {3}


def test_a_loose_match_and_a_long_answer_are_pointed_out():
    reference = "Flooding was common each spring, so hardly any houses stood by the river."
    report = check_question(Question("Why did people build uphill?", (reference,)), PASSAGE)
    assert report.answer.startswith("Floods") and report.answer.endswith("river")
    assert {"loose_match", "long_answer"} <= set(names(report))


def test_a_passage_at_the_limit_is_read_to_its_end():
    passage = ("Rain fell on the hills all day. " * 4_000 + PASSAGE)[-100_000:]
    report = check_question(COPIED, passage)
    assert report.answer == "Mara Quill" and "long_passage" in names(report)
    assert report.difficulty < 0.5


@pytest.mark.parametrize(
    ("question", "passage", "message"),
    [
        (COPIED, " \n", "There is no passage"),
        (COPIED, "... 12 ?", "no words"),
        (COPIED, "word " * 20_001, "100,005 characters, and the limit is 100,000"),
        (COPIED, "El puente de piedra fue diseñado por Mara Quill en la ciudad.", "in English"),
        (COPIED, "Die Brücke wurde von Mara Quill entworfen und ist aus Stein.", "in English"),
        (COPIED, "这座石桥是由 Mara Quill 设计的，她以前从未建造过任何东西。", "in English"),
        (Question("Qui a conçu le pont de pierre ?", ("Quill",)), PASSAGE, "in English"),
        (Question(COPIED.prompt, ("Isambard Brunel",)), PASSAGE, "not seem to hold the answer"),
        (Question("Was it stone?", ("Yes",)), PASSAGE, "A yes or a no"),
        (Question(" ", ("Quill",)), PASSAGE, "The question is empty"),
        (Question("Who?", ("",)), PASSAGE, "The answer is empty"),
    ],
    ids=range(11),
)
def test_bad_input_gets_a_message_and_no_difficulty(question, passage, message):
    report = check_question(question, passage)
    assert message in report.message
    assert report.difficulty is None and "density" not in report.metrics


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(st.text(max_size=20), st.text(max_size=20), st.text(max_size=20))
def test_any_text_gets_a_difficulty_or_a_message(prompt, reference, more):
    passage = f"{more} The bridge is {reference} and very old. {more}"
    report = check_question(Question(f"Which bridge {prompt}", (reference,)), passage)
    assert bool(report.message) == (report.difficulty is None)
    assert not report.stretches or report.stretches[-1].end == len(passage)


@pytest.mark.parametrize(
    ("prompt", "reference", "expected"),
    [
        ("Why does ice float on water?", "Ice is less dense than water.", []),
        ("What is the capital city of France?", "The capital city of France is Paris.", []),
        ("Ann has a bulb. Light is scarce. What does the switch do?", "It lights the bulb.", []),
        ("Does ice sink?", "Ice does not sink.", []),
        ("Combine x and y.", "x + y", []),
        ("Chlorophyll makes leaves green. What makes them green?", "Chlorophyll.", ["gives_away"]),
        ("Does ice float?", "Yes.", ["guessable"]),
        ("Why did Rome fall?", "Answers will vary.", ["vague"]),
        ("Why did Rome fall?", "Rome did fall for various reasons.", ["vague"]),
        ("Why did Rome fall?", "Various tribes invaded.", []),
        ("Why did Rome fall?", "Its armies were costly and its taxes low. " * 8, ["too_long"]),
    ],
)
def test_the_wording_is_checked_without_a_passage(prompt, reference, expected):
    assert names(check_question(Question(prompt, (reference,)))) == expected


def test_ideas_allow_a_longer_reference_but_must_not_be_given_away():
    reference = "Its armies were costly and its taxes low. " * 8
    ideas = (Idea("Costly armies", 0.5), Idea("Low taxes", 0.5))
    report = check_question(Question("Why, with low taxes, did Rome fall?", (reference,), ideas))
    assert [r.text for r in report.remarks] == ["The prompt gives away the idea “Low taxes”."]


def test_a_prompt_that_earns_credit_when_pasted_back_is_reported():
    def check(question, marks=()):
        return check_question(question, "", partial(Grader().assess, question, marks=marks))

    circular = check(
        Question("Explain why ice is less dense than water.", ("Ice is less dense than water.",))
    )
    assert "pasted_back" in names(circular) and not circular.is_wording_sound

    sound = Question("Why are leaves green?", ("They contain chlorophyll.",))
    assert check(sound).is_wording_sound
    (remark,) = check(sound, [MarkedAnswer(sound, sound.prompt, 0.5)]).remarks
    assert remark.text == "Pasted back, the prompt would earn 50% of the points."
