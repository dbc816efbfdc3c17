"""What the grader tells a student, and which words it points at."""

import numpy as np
import pytest

from grader import Grader, Idea, Question, Verdict, WrongAnswer
from grader.evidence.phrases import Words
from grader.remarks import Sentence
from grader.text.question_parts import parts_answered
from grader.text.words import words_of
from grader.types import MarkedAnswer

MITOCHONDRIA = Question(
    "What do mitochondria do for a cell, and by what process?",
    ("Mitochondria make ATP, the cell's usable energy, by cellular respiration.",),
)
ENZYME = Question(
    "Why does an enzyme stop working at a high temperature?",
    ("Heat denatures the enzyme, so the substrate can no longer bind to its active site.",),
)
CELL = Question(
    "A red blood cell is placed in pure water. What happens to it, and why?",
    ("The cell swells and bursts because water moves into it by osmosis.",),
)


@pytest.fixture(scope="module")
def grader():
    return Grader()


def credited(answer, assessment):
    found = (each for each in assessment.findings if each.verdict is Verdict.FOUND)
    return " … ".join(answer[slice(*span)] for each in found for span in each.spans)


@pytest.mark.parametrize(
    ("question", "answer", "false"),
    [
        (MITOCHONDRIA, "They produce energy for the cell by photosynthesis", "photosynthesis"),
        (ENZYME, "The substrate is denatured", "substrate"),
        (CELL, "It does not burst, but water moves in by osmosis.", "burst"),
    ],
)
def test_a_false_phrase_is_not_credited(grader, question, answer, false):
    [result] = grader.assess(question, [answer])
    assert false not in credited(answer, result)
    assert "Correct" not in result.feedback


def test_a_false_phrase_is_shown_with_its_negation(grader):
    answer = "It does not burst, but water moves in by osmosis."
    [result] = grader.assess(CELL, [answer])
    assert [answer[slice(*span)] for span in result.false_spans] == ["It does not burst"]


@pytest.mark.parametrize(
    ("text", "seen", "shown"),
    [
        (
            "it does not in any real way fit the site",
            "fit the site",
            "not in any real way fit the site",
        ),
        ("the cell bursts no longer", "the cell bursts", "the cell bursts no"),
        ("not red, but it is green light", "green light", "green light"),
        ("die Zelle platzt dabei nicht", "die zelle platzt", "die Zelle platzt dabei nicht"),
        ("water moves into the", "water moves into the", "water moves into the"),
    ],
)
def test_no_highlight_cuts_off_a_negation_in_its_phrase(text, seen, shown):
    said = np.array([0.99 if word in seen.split() else 0.3 for word in words_of(text)])
    words = Words.of(text, said, np.zeros(len(said)))
    assert [text[slice(*span)] for span in words.credited(said, "")] == [shown]


@pytest.mark.parametrize(
    ("prompt", "reference", "ideas", "parts"),
    [
        (
            CELL.prompt,
            CELL.references[0],
            ("Water moves in by osmosis", "The cell swells"),
            ("why", "What happens to it"),
        ),
        (
            "What does a plant take in? What does it release?",
            "It takes in water and releases oxygen.",
            ("It takes in water", "It releases oxygen"),
            ("What does a plant take in", "What does it release"),
        ),
        (
            "Explain how and why leaves fall.",
            "They dry because of frost.",
            ("They dry", "frost"),
            (),
        ),
        ("Who wrote it, and when?", "Austen, 1813.", ("Austen", "1813"), ()),
        ("Why is the sky blue?", "Air scatters light because it is blue.", ("Air", "blue"), ()),
    ],
)
def test_a_part_of_the_question_is_named_only_where_that_is_plain(prompt, reference, ideas, parts):
    assert parts_answered(prompt, reference, ideas) == parts


def test_with_only_a_reference_the_lacking_part_is_named_in_the_questions_words(grader):
    question = Question(CELL.prompt, ("The cell bursts, because water moves into it by osmosis.",))
    [result] = grader.assess(question, ["It swells up and then bursts."])
    assert "“why”" in result.feedback
    assert "osmosis" not in result.feedback


def test_each_mistake_that_was_ticked_gives_its_feedback(grader):
    mistakes = (
        WrongAnswer("It melts.", "Not melting.", 0.25),
        WrongAnswer("It dies.", "Not alive."),
    )
    ideas = (Idea("The enzyme is denatured.", 0.5), Idea("The substrate cannot bind.", 0.5))
    question = Question(ENZYME.prompt, ENZYME.references, ideas, mistakes)
    answer = "It is denatured, and so melts and dies."
    marked = MarkedAnswer(question, answer, 0.25, ticks=(True, False, True, True))
    [result] = grader.assess(question, [answer], [marked])
    assert "Not melting. Not alive." in result.feedback
    assert result.remarks[-1] == Sentence.POINTS_MADE(made=1, total=2)
