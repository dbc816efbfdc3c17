"""What a teacher is offered and told, and what a student is shown while typing."""

import pytest

from grader.kind_settings import (
    FormulaSettings,
    MeaningSettings,
    NumberSettings,
    SettingsError,
    from_json,
)
from grader.kinds.description import describe, read_as
from grader.kinds.marking import validate
from grader.kinds.suggestion import suggest


@pytest.mark.parametrize(
    ("prompt", "reference", "line"),
    [
        ("Estimate it.", "Between 56 and 60 °C", "A number from 56 to 60 °C"),
        ("What did you find?", "4.2 ± 0.1 J", "A number from 4.1 to 4.3 J"),
        ("Find it. Include units.", "3 N", "The number 3 N, less 50% without a unit"),
        ("Give it to 1 d.p.", "2.5", "The number 2.5, to 1 decimal place"),
        ("When was it?", "03/04/1950", "The date 3 April 1950"),
        ("Name two trees.", "Oak, ash or elm", "Any 2 of 3: Oak; ash; elm"),
        ("Rank them.", "oak, ash", "All 2, in this order: oak; ash"),
        ("Solve them.", "p = 1, q = 2", "2 parts, each with an equal share: p = 1; q = 2"),
        ("Factorise it.", "x(x+1)", "A formula equivalent to x × (x + 1), factorised"),
        ("She ___ late.", "is/was", "Exactly “is” or “was”, ignoring capitals and punctuation"),
        ("Is it wet?", "No", "One of 2 options: “No”"),
        (
            "Which gas?",
            "Methane. Accept CH4. Reject air.",
            "The same meaning as “Methane” or “CH4”; not “air”",
        ),
    ],
)
def test_the_suggestion_in_a_line(prompt, reference, line):
    assert describe(suggest(prompt, [reference]), prompt, [reference]) == line


@pytest.mark.parametrize(
    ("prompt", "reference"),
    [
        ("Why do leaves wilt?", "They lose water, and their cells go limp."),
        ("Is 9 prime? Explain.", "No"),
        ("Which country has Port of Spain as its capital?", "Trinidad and Tobago"),
        ("Where is the Louvre?", "Paris, France"),
        ("When was the war?", "1939-1945"),
        ("Which protocols does the internet use?", "TCP/IP"),
        ("How is speed calculated?", "distance / time"),
        ("What do you conclude?", "Reject the null hypothesis."),
        ("What does a Python decorator do?", "It wraps a function, as in f = g(f)."),
        ("Translate into English: il neige", "It is snowing"),
        ("What is the complexity of merge sort?", "O(n log n)"),
    ],
)
def test_ordinary_questions_stay_as_they_are(prompt, reference):
    assert suggest(prompt, [reference]) == MeaningSettings()


def test_a_doubtful_suggestion_is_sure_once_it_is_chosen():
    question = "Who sang it?", ["Peter, Paul and Mary"]
    assert (suggest(*question).sure, suggest(*question, "list").sure) == (False, True)


@pytest.mark.parametrize(
    ("data", "reference", "field", "message"),
    [
        ({"kind": "essay"}, "x", "kind", "Use one of: meaning, open"),
        ({"kind": "exact", "colour": True}, "x", "colour", "has no setting"),
        ({"kind": "exact", "case": "yes"}, "x", "case", "true or false"),
        (
            {"kind": "number", "tolerance_percent": float("nan")},
            "1",
            "tolerance_percent",
            "a number",
        ),
        ({"kind": "number", "missing_unit_cost": 2}, "1", "missing_unit_cost", "from 0 to 1"),
        ({"kind": "number", "form": "decimal_places", "digits": 2}, "1.5", "form", "2 decimal"),
        ({"kind": "number"}, "a few", "references", "“a few” cannot be read as a number"),
        ({"kind": "list", "mode": "any", "count": 3}, "oak, ash", "references", "fewer items"),
        ({"kind": "list", "mode": "parts"}, "oak, ash", "references", "no labelled parts"),
        ({"kind": "formula"}, "2(x", "references", "cannot be read as a formula"),
        ({"kind": "formula", "form": "factorised"}, "x + 1", "form", "is not factorised"),
        ({"kind": "choice", "options": ["Oak", "Oak"]}, "Oak", "options", "twice"),
        ({"kind": "choice", "options": ["Oak", "Ash"]}, "Elm", "references", "not one of the"),
    ],
)
def test_an_error_names_the_field_to_change(data, reference, field, message):
    with pytest.raises(SettingsError, match=message) as error:
        validate(from_json(data), "Answer this.", [reference])
    assert error.value.field == field


@pytest.mark.parametrize(
    ("settings", "references", "answer", "reading"),
    [
        (NumberSettings(), ["1500 m", "2 kg"], "3 x 500 = 1,500 m", "Read as 1500 m"),
        (NumberSettings(), ["3.5", "9"], "three and a half", "Read as 3 1/2"),
        (NumberSettings(), ["3", "9"], "3 or 4", "This has more than one number."),
        (NumberSettings(), ["3", "9"], "lots", "No final number"),
        (
            NumberSettings(),
            ["2 May 1900", "1 June 1800"],
            "2/5/1900",
            "Read as 2 May 1900 or 5 Feb",
        ),
        (FormulaSettings(), ["x", "a/(bc)"], "a/bc", "Read as a / (b × c)"),
        (FormulaSettings(), ["x", "mv^2/2"], "1/2mv²", "Read as (1 / 2) × m × v^2"),
        (FormulaSettings(), ["x", "y"], "2(x", "No formula can be read"),
    ],
)
def test_a_reading_is_the_same_whatever_the_reference(settings, references, answer, reading):
    (shown,) = {str(read_as(settings, "Answer this.", [each], answer)) for each in references}
    assert shown.startswith(reading)
