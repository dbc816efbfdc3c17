import pytest

from grader.evidence.rules.names import renamed

PROMPT = "What is the answer?"


@pytest.mark.parametrize(
    ("reference", "answer", "expected"),
    [
        ("Carbon dioxide and water.", "H2O and co2", "water and Carbon dioxide"),
        ("It gives off O2.", "oxygen is made", "O2 is made"),
        ("It is last in, first out.", "it is LIFO", "it is last in, first out"),
        ("In RAM.", "in random access memory", "in RAM"),
    ],
)
def test_another_name_for_the_same_thing_becomes_the_references(reference, answer, expected):
    assert renamed(PROMPT, reference, answer) == expected


@pytest.mark.parametrize(
    ("prompt", "reference", "answer"),
    [
        (PROMPT, "Carbon dioxide.", "CO"),
        (PROMPT, "Carbon monoxide.", "Co"),
        (PROMPT, "H2", "hydrogen peroxide"),
        (PROMPT, "It is last in, first out.", "FIFO"),
        (PROMPT, "It adds the parts.", "ATP"),
        ("Give the formula of the gas.", "CO2", "carbon dioxide"),
        ("What is CO2 called?", "Carbon dioxide", "CO2"),
        ("What does a CPU mean?", "Central processing unit", "CPU"),
    ],
)
def test_a_different_thing_or_the_form_that_was_asked_for_is_left(prompt, reference, answer):
    assert renamed(prompt, reference, answer) == answer
