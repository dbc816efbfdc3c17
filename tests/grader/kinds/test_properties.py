import math
from contextlib import suppress
from dataclasses import replace
from datetime import date

from hypothesis import given, settings
from hypothesis import strategies as st

from grader import Question
from grader.kind_settings import (
    AnswerKind,
    ChoiceSettings,
    CodeSettings,
    ExactSettings,
    FormulaSettings,
    ListMode,
    ListSettings,
    NumberSettings,
    Option,
    SettingsError,
)
from grader.kinds.description import describe, read_as
from grader.kinds.marking import mark, validate
from grader.kinds.results import Cause
from grader.kinds.suggestion import suggest

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=50)
TREES = ["oak", "ash", "elm", "silver birch", "yew", "pine"]
PIECES = [
    *"0123456789xy+-*/^()[]{}=<>.,:;!%$±√°²½|\n ",
    *[" or ", "not ", "any two of ", "accept ", "(a) ", "(b) ", "sin", "\\frac", "km"],
    *["July ", "pm", "one ", "e.g. ", "é", " to "],
]
texts = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
QUESTIONS = [
    ("the dog's bone", ExactSettings()),
    ("5 km", NumberSettings()),
    ("4 July 1776", NumberSettings()),
    ("9:30 pm", NumberSettings()),
    ("1, 2, 3", ListSettings(mode=ListMode.ORDERED)),
    ("oak, ash", ListSettings(by_meaning=False)),
    ("(a) 4 (b) oak", ListSettings(mode=ListMode.PARTS, by_meaning=False)),
    ("y = 2x + 1", FormulaSettings()),
    ("x < 2", FormulaSettings()),
    ("SELECT x FROM y", CodeSettings(language="sql")),
    ("x[1]", CodeSettings(language="python")),
    ("True", ChoiceSettings()),
]


def result(reference, kind, answer):
    return mark(Question("Answer this.", (reference,), answer_kind=kind), kind, [answer], None)[0]


def sure_mark(reference, kind, answer):
    found = result(reference, kind, answer)
    assert found.sure
    return found.mark


@seeded
@given(texts | st.text(max_size=20))
def test_any_answer_gets_a_well_formed_result(answer):
    for reference, kind in QUESTIONS:
        found = result(reference, kind, answer)
        assert 0 <= found.mark <= 1
        assert found.feedback
        assert found.cause is not Cause.ERROR
        assert all(0 <= a <= b <= len(answer) for each in found.findings for a, b in each.spans)
        assert read_as(kind, "", [reference], answer) != ""


@seeded
@given(
    st.sampled_from(["Solve it.", "Name two.", "Spell it.", "When was it?"]),
    texts.filter(str.strip),
)
def test_a_suggestion_is_valid_and_a_chosen_kind_at_worst_says_why_not(prompt, reference):
    validate(suggest(prompt, [reference]), prompt, [reference])
    for kind in AnswerKind:
        with suppress(SettingsError):
            assert describe(suggest(prompt, [reference], kind), prompt, [reference])


@seeded
@given(st.integers(-500, 500), st.integers(1, 50), st.integers(-60, 60))
def test_a_tolerance_holds_in_any_unit(centre, slack, error):
    reference = f"{centre / 10} ± {slack / 10} m"
    for answer in (f"{(centre + error) / 10} m", f"so it is {(centre + error) * 10} cm"):
        assert sure_mark(reference, NumberSettings(), answer) == (abs(error) <= slack)


@seeded
@given(st.integers(1, 40), st.integers(2, 40), st.integers(2, 9))
def test_only_a_fraction_in_its_lowest_terms_is(top, bottom, factor):
    divisor = math.gcd(top, bottom)
    reference = f"{top // divisor}/{bottom // divisor}".removesuffix("/1")
    answer = f"{top * factor}/{bottom * factor}"
    assert sure_mark(reference, NumberSettings(), answer) == 1
    assert sure_mark(reference, NumberSettings(form="lowest_terms"), answer) == 0


@seeded
@given(
    st.dates(date(1000, 1, 1), date(2099, 1, 1)),
    st.sampled_from(["%B %d, %Y", "%Y-%m-%d", "%d %b %Y"]),
)
def test_a_date_is_the_same_in_any_form(day, form):
    reference = f"{day.day} {day:%B %Y}"
    assert sure_mark(reference, NumberSettings(), day.strftime(form)) == 1
    assert (
        sure_mark(reference, NumberSettings(), date.fromordinal(day.toordinal() + 1).strftime(form))
        == 0
    )


@seeded
@given(
    st.lists(st.sampled_from(TREES), min_size=1),
    st.integers(1, 6),
    st.sampled_from([", ", " and ", "\n"]),
)
def test_a_list_gives_credit_once_for_each_item(chosen, count, separator):
    kind = ListSettings(mode=ListMode.ANY, count=count, by_meaning=False)
    expected = min(len(set(chosen)), count) / count
    assert sure_mark(", ".join(TREES), kind, separator.join(chosen)) == expected


@seeded
@given(st.permutations(TREES[:4]))
def test_only_the_right_order_earns_full_marks(order):
    kind = ListSettings(mode=ListMode.ORDERED, by_meaning=False)
    assert (sure_mark(", ".join(TREES[:4]), kind, ", ".join(order)) == 1) == (order == TREES[:4])


@seeded
@given(st.integers(-30, 30), st.integers(-30, 30))
def test_a_product_equals_its_expansion_and_no_other(a, b):
    reference = f"(x{a:+})(x{b:+})"
    assert sure_mark(reference, FormulaSettings(), f"x^2{a + b:+}x{a * b:+}") == 1
    assert sure_mark(reference, FormulaSettings(), f"x^2{a + b:+}x{a * b + 1:+}") == 0


@seeded
@given(st.text("abcdé", min_size=2, max_size=8), st.booleans())
def test_case_counts_only_when_it_is_set_to(word, case):
    assert sure_mark(word, ExactSettings(case=case), word.upper()) == (not case)


@seeded
@given(
    st.lists(st.sampled_from(["", " ", "   "]), min_size=6, max_size=6),
    st.sampled_from(["python", "c", "java", "other"]),
)
def test_spaces_between_tokens_do_not_matter(spaces, language):
    answer = "".join(token + space for token, space in zip("f(a,1)", spaces, strict=True))
    assert sure_mark("f(a, 1)", CodeSettings(language=language), answer) == 1
    assert not result("f(a, 2)", CodeSettings(language=language), answer).sure


@seeded
@given(st.sets(st.sampled_from(TREES), min_size=1))
def test_only_the_right_options_earn_full_marks(chosen):
    kind = ChoiceSettings(options=tuple(map(Option, TREES)), several=True)
    answer, is_right = "\n".join(sorted(chosen)), chosen == {"oak", "yew"}
    assert (sure_mark("oak\nyew", kind, answer) == 1) == is_right
    assert sure_mark("oak\nyew", replace(kind, partial_credit=False), answer) == is_right
