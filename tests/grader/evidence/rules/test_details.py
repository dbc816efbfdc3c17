import pytest

from grader.evidence.rules import RuleResult
from grader.evidence.rules.details import compare_details
from grader.text.tokenising import normalise

PROMPT = "What is the answer?"


def verdict(reference, answer, prompt=PROMPT):
    return compare_details(prompt, normalise(reference), normalise(answer))[0]


@pytest.mark.parametrize(
    ("reference", "answer"),
    [
        ("8", "eight"),
        ("2500", "two thousand five hundred"),
        ("1945", "nineteen forty-five"),
        ("1,200", "1200"),
        ("0.5", "0,5"),
        ("0.5", "a half"),
        ("3/4", "75%"),
        ("1/3", "0.33"),
        ("1/4", "one in four"),
        ("1.5", "1½"),
        ("x = -4", "minus four"),
        ("3 x 10^8 m/s", "300,000 km/s"),
        ("3 x 10^8 m/s", "299,792,458 m/s"),
        ("6.02e23", "6.02 × 10²³"),
        ("9.81 m/s^2", "about 9.8 metres per second squared"),
        ("100 °C", "212 degrees Fahrenheit"),
        ("0 °C", "273 K"),
        ("90 minutes", "1.5 hours"),
        ("500 mg", "0.5 g"),
        ("20 N", "20 newtons"),
        ("7 billion", "7,000,000,000"),
        ("F = ma", "a = F/m"),
        ("E = mc^2", "e=m*c²"),
        ("a^2 + b^2 = c^2", "c² = b² + a²"),
        ("πr^2", "A = pi r**2"),
        ("O(n log n)", "nlogn"),
        ("x > y", "y < x"),
        ("x != y", "y ≠ x"),
        ("H2O", "h₂o"),
        ("2 A", "2000 milliamps"),
        ("12 in", "1 ft"),
        ("KE = 1/2 mv^2", "E = 0.5*m*v^2"),
    ],
)
def test_the_same_value_in_another_form_is_the_same(reference, answer):
    assert verdict(reference, answer) is RuleResult.SAME


@pytest.mark.parametrize(
    ("reference", "answer"),
    [
        ("1945", "1944"),
        ("2000", "2001"),
        ("4", "-4"),
        ("9.81", "10"),
        ("3.14", "3.41"),
        ("1/2", "2"),
        ("10^3", "103"),
        ("5 kg", "5 g"),
        ("5 mW", "5 MW"),
        ("9.8 m/s^2", "9.8 m/s"),
        ("100 °C", "100 °F"),
        ("F = ma", "F = m/a"),
        ("E = mc^2", "E = mc"),
        ("O(log n)", "O(n)"),
        ("O(1)", "O(n)"),
        ("x > y", "x >= y"),
        ("x == y", "x = y"),
        ("2H2 + O2 -> 2H2O", "2H2O -> 2H2 + O2"),
        ("&&", "&"),
        ("H2O", "H2O2"),
        ("CO", "Co"),
        ("Aa", "AA"),
        ("ATP", "ADP"),
        ("2x", "2"),
        ("3:1", "1:3"),
        ("(2, 3)", "(3, 2)"),
        ("C++", "C"),
        ("14 July 1789", "14 June 1789"),
        ("World War II", "World War I"),
        ("Vitamin C", "vitamin D"),
        ("Newton's third law", "Newton's second law"),
        ("mitosis", "meiosis"),
        ("hypotonic", "hypertonic"),
        ("sodium sulfate", "sodium sulfite"),
    ],
)
def test_a_near_miss_is_wrong(reference, answer):
    assert verdict(reference, answer) is RuleResult.WRONG


def test_the_prompts_own_form_is_no_answer_to_a_conversion():
    assert verdict("2000 m", "2 km", "Convert 2 km to metres.") is RuleResult.WRONG
    assert verdict("x^2 - 1", "(x+1)(x-1)", "Expand (x+1)(x-1).") is RuleResult.WRONG


def test_a_missing_unit_is_doubtful_unless_the_prompt_gave_it():
    assert verdict("12 m", "12") is RuleResult.DOUBTFUL
    assert verdict("12 m", "12", "How long is it, in metres?") is RuleResult.SAME


def test_one_wrong_number_in_a_longer_statement_is_a_flaw():
    reference = "Human body cells have 46 chromosomes, arranged in pairs inside the nucleus"
    assert verdict(reference, reference.replace("46", "48")) is RuleResult.FLAWED


def test_one_root_of_two_is_incomplete():
    assert verdict("x = 2 or x = -2", "x = 2") is RuleResult.INCOMPLETE


def test_a_list_may_come_in_any_order_unless_order_is_asked_for():
    reference, answer = "red, green and blue", "blue red green"
    assert verdict(reference, answer, "Name the primary colours.") is RuleResult.SAME
    assert verdict(reference, answer, "Put the colours in order.") is RuleResult.FLAWED
    assert verdict(reference, "green, red", "Name the primary colours.") is RuleResult.INCOMPLETE


@pytest.mark.parametrize("answer", ["not Paris", "Paris or Lyon", "Lyon is bigger than Paris"])
def test_the_key_word_among_others_is_left_to_the_network(answer):
    assert verdict("The capital is Paris", answer, "What is the capital?") is RuleResult.NO_FINDING


@pytest.mark.parametrize("answer", ["x^9^9^9^9", "x/0", "(" * 100 + "x", "sqrt(-x)", "x + "])
def test_a_formula_that_cannot_be_worked_out_is_not_the_same(answer):
    assert verdict("x^2", answer) is not RuleResult.SAME


def test_a_word_that_starts_like_a_roman_numeral_is_not_one():
    assert verdict("They are squares with Xs on top.", "Cubes with X.") is RuleResult.NO_FINDING
