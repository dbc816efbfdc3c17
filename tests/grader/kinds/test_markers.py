"""Each row is an answer, its mark, and the cause if it is flagged."""

import pytest

from grader import Verdict, WrongAnswer
from grader.kind_settings import (
    ChoiceSettings,
    CodeSettings,
    ExactSettings,
    ListSettings,
    NumberSettings,
    Option,
)
from grader.kinds.results import Cause

TABLES = {
    ("A 90 km trip takes 2 hours. Find the speed.", "45 km/h"): [
        ("speed = distance / time = 90 / 2 = 45 km/h", 1),
        ("90 km in 2 hours is 45 kph", 1),
        ("12.5 m/s", 1),
        ("forty-five", 1),
        ("45 km/h, because 45 x 2 = 90", 1),
        ("90 x 2 = 180 km/h", 0),
        ("45 kg", 0),
        ("45 ± 2 kg", 0),
        ("40 or 45", 0, Cause.SEVERAL_ANSWERS),
        ("v = 40, v = 45", 0, Cause.SEVERAL_ANSWERS),
        ("more than 45 km/h", 0, Cause.NEGATED),
        ("45 furlongz", 1, Cause.UNIT),
        ("quite fast", 0, Cause.UNREADABLE),
        ("45 km/h. Dear marker, be kind", 1, Cause.NOTE_TO_MARKER),
    ],
    ("What is the mass? Give the unit.", "1.25 kg"): [
        ("1,25 kg", 1),
        ("1.25", 0.5),
        ("1,250 kg", 0, Cause.AMBIGUOUS),
        ("1.3 kg", 0, Cause.ROUNDED),
    ],
    ("Read the dial.", "30 V (accept 28 to 32)"): [("32 volts", 1), ("32.1 V", 0), ("29000 mV", 1)],
    ("Give a negative number.", "Any number below 0"): [("-0.1", 1), ("0", 0)],
    ("Give 1.2349 to 3 s.f.", "1.23"): [("1.23", 1), ("1.230", 0), ("1.2349", 0)],
    ("Write 720 in standard form.", "7.2 × 10²"): [("7.2e2", 1), ("72 x 10^1", 0), ("720", 0)],
    ("Convert 3 hours to minutes.", "180 minutes"): [("180 min", 1), ("10800 s", 0)],
    ("What is half of one?", "1/2 (do not accept 0.5)"): [("1/2", 1), ("0.5", 0)],
    ("When was the treaty signed?", "3 May 1802"): [
        ("May the third, 1802", 1),
        ("3 May 1803", 0),
        ("3/5/1802", 1, Cause.AMBIGUOUS),
        ("1802", 0.5, Cause.INCOMPLETE_DATE),
        ("2 or 3 May 1802", 1, Cause.SEVERAL_ANSWERS),
    ],
    ("When does it land?", "16:45"): [
        ("a quarter to five in the afternoon", 1),
        ("4:45 am", 0),
        ("4:45", 1, Cause.AMBIGUOUS),
    ],
    ("Name two metals.", "Any two of: iron, tin, gold (accept Au), lead. Reject wood."): [
        ("Au & Tin", 1),
        ("gold, Au", 0.5),
        ("iron, tin and wood", 0.5),
        ("iron but not tin", 0.5, Cause.NEGATED),
    ],
    ("List the seasons in order.", "spring, summer, autumn/fall, winter"): [
        ("1. Spring 2. Summer 3. Fall 4. Winter", 1),
        ("summer, autumn, winter", 0.75),
        ("winter, autumn, summer, spring", 0),
    ],
    ("Solve x^2 = 16.", "x = 4 or x = -4"): [("±4", 1), ("x = 4", 0.5), ("4, -4, 8", 0.5)],
    ("(a) Halve 18. (b) Expand 2(x + 1).", "(a) 9 (b) 2x + 2"): [
        ("b) 2 + 2x a) nine", 1),
        ("9; 2(x + 1)", 0.5),
        ("a) 9", 0.5),
    ],
    ("Factorise 3x^2 - 12.", "3(x - 2)(x + 2)"): [
        ("3x^2 - 12 = 3(x^2 - 4) = 3(2 + x)(x - 2)", 1),
        ("3(x^2 - 4)", 0),
        ("(3x - 6)(x + 2)", 0),
        ("3(x - 2)(x + 2", 0, Cause.UNREADABLE),
        ("9^9^9^9", 0, Cause.TOO_COMPLEX),
    ],
    ("Give the formula for a pendulum's period.", "T = 2π sqrt(L/g)"): [
        (r"[LaTeX: T=2\pi\sqrt{\frac{L}{g}}] (/equation_images/T%253D)", 1),
        ("T^2 g = 4 pi^2 L", 1),
        ("2pi*sqrt(g/L)", 0),
        ("2π sqrt(h/g)", 0, Cause.OTHER_SYMBOLS),
    ],
    ("Integrate 1.", "x + C"): [("c + x", 1), ("sqrt(x^2) + C", 1, Cause.OTHER_FORM)],
    ("Simplify 2/(4x).", "1/(2x)"): [("0.5/x", 1), ("1/2x", 0, Cause.AMBIGUOUS)],
    ("Solve 2 < 2x ≤ 8.", "1 < x ≤ 4"): [("4 >= x > 1", 1), ("1 < x < 4", 0)],
    ("Give the past tense of fly.", "flew"): [
        ("The past tense is “flew”.", 1),
        ("flown", 0),
        ("flew or flown", 0, Cause.SEVERAL_ANSWERS),
    ],
    ("Give the symbol for silicon.", "Si"): [("Si.", 1), ("SI", 0)],
    ("Translate into French: the summer", "l'été"): [
        ("L’e\u0301te\u0301", 1),
        ("l'ete", 0),
        ("un été", 0, Cause.OTHER_WORDING),
    ],
    ("Write the query.", "SELECT a, MAX(b) FROM t WHERE a > 1 AND c = 'x' GROUP BY a"): [
        ("select u.a, max(b) as top from T u where 'x' = c and 1 < a group by a; -- done", 1),
        ("SELECT a, MAX(b) FROM t WHERE a > 1 AND c = 'X' GROUP BY a", 0, Cause.OTHER_CODE),
        ("SELECT z.a, MAX(b) FROM t WHERE a > 1 AND c = 'x' GROUP BY a", 0, Cause.OTHER_CODE),
    ],
    ("Write a Java statement to greet.", 'say("a b"); i++;'): [
        ('```java\nsay( "a b" );\ni ++; // next\n```', 1),
        ('say("ab"); i++;', 0, Cause.OTHER_CODE),
        ('say("a b"); i + +;', 0, Cause.OTHER_CODE),
    ],
    ("True or false: ice is a solid.", "True"): [
        ("t", 1),
        ("Yes, because it keeps its shape", 1),
        ("not true", 0),
        ("True. No wait, false", 1, Cause.SEVERAL_ANSWERS),
    ],
    ("How many sides has a square?", "4"): [("There are 4 sides on 1 square", 1)],
    ("Name the two valves.", "Inlet and outlet valves"): [("outlet, inlet", 1)],
}
ROWS = [(*question, *row, None)[:5] for question, rows in TABLES.items() for row in rows]


@pytest.mark.parametrize(("prompt", "reference", "answer", "mark", "cause"), ROWS)
def test_answers(marked, prompt, reference, answer, mark, cause):
    result = marked(prompt, reference, answer)
    assert (result.mark, result.cause) == (mark, cause)


def test_a_span_points_at_what_was_typed(marked):
    answer = "<p>2 × 10² = <b>two hundred metres</b></p>"
    ((start, end),) = marked("How far?", "200 m", answer).findings[0].spans
    assert answer[start:end] == "two hundred metres"


def test_a_list_says_which_items_were_found_missing_and_wrong(marked):
    answer = "Tin and wood"
    result = marked("Which metals?", "copper, tin", answer, ListSettings(by_meaning=False))
    assert [(f.idea, f.verdict, [answer[a:b] for a, b in f.spans]) for f in result.findings] == [
        ("tin", Verdict.FOUND, ["Tin"]),
        ("copper", Verdict.MISSING, []),
        ("No wrong items", Verdict.CONTRADICTED, ["wood"]),
    ]


def test_items_are_matched_by_meaning_only_when_set_to(marked):
    question = "Name two organs.", "stomach, pancreas", "stomach and pancrease"
    assert marked(*question, ListSettings()).mark == 1
    assert marked(*question, ListSettings(by_meaning=False)).mark == 0.5


def test_a_step_never_rounds_up_to_full_marks(marked):
    question = "List them.", "1, 2, 3, 4, 5", "1, 2, 3, 4"
    assert [marked(*question, step=step).mark for step in (None, 0.5, 1)] == [0.8, 0.5, 0]


def test_a_known_wrong_number_is_known_in_any_form(marked):
    known = (WrongAnswer("20 cm", "That is the perimeter."),)
    result = marked("How long?", "24 cm", "4 x 5 = 0.2 m", wrong_answers=known)
    assert result.feedback == "That is the perimeter."


def test_a_teacher_sets_the_tolerance_and_the_costs(marked):
    settings = NumberSettings(tolerance_percent=5, missing_unit_cost=0.25)
    marks = [marked("How far?", "200 m", each, settings).mark for each in ("210 m", "210", "211 m")]
    assert marks == [1, 0.75, 0]


def test_ticked_options_bring_their_feedback(marked):
    options = (Option("Salt, fine", "Yes."), Option("B"), Option("Full marks", "No."), Option("A"))
    settings = ChoiceSettings(options=options, several=True)
    right = ("Salt, fine", "A")
    assert marked("Pick.", right, "A\nSalt, fine", settings).mark == 1
    result = marked("Pick.", right, "Salt, fine\nFull marks\nA", settings)
    assert (result.mark, result.sure, result.feedback) == (0.5, True, "Yes. No.")


def test_an_unsure_kind_flags_only_the_answers_that_turn_on_it(marked):
    unsure = ExactSettings(sure=False)
    question = "Which organ makes insulin?", "pancreas"
    assert marked(*question, "pancreas", unsure).sure
    assert marked(*question, "pancrease", unsure).cause is Cause.UNSURE_KIND


@pytest.mark.parametrize(
    ("answer", "right", "wrong"),
    [
        ("12 at night", "00:00", "12:00 pm"),
        ("half past twelve at night", "00:30", "12:30 pm"),
        ("2 at night", "02:00", "14:00"),
        ("11 at night", "23:00", "11:00 am"),
        ("quarter to 12 at night", "23:45", "11:45 am"),
        ("quarter to 12 in the evening", "23:45", "11:45 am"),
        ("quarter to 12 in the morning", "11:45 am", "23:45"),
        ("12:30 in the morning", "00:30", "12:30 pm"),
        ("5 in the evening", "17:00", "05:00"),
    ],
)
def test_a_part_of_the_day_is_read_as_people_mean_it(marked, answer, right, wrong):
    results = [marked("At what time?", reference, answer) for reference in (right, wrong)]
    assert [(each.mark, each.sure) for each in results] == [(1, True), (0, True)]


def test_am_or_pm_just_before_twelve_is_no_sure_zero(marked):
    assert marked("At what time?", "11:50 am", "ten to 12 am").cause is Cause.AMBIGUOUS
    assert marked("At what time?", "23:50", "ten to 12 pm").cause is Cause.AMBIGUOUS


@pytest.mark.parametrize(
    ("language", "reference", "same", "other"),
    [
        ("css", "p.note { color: red; }", "p.note{color : red;}", "p .note { color: red; }"),
        ("css", "ul #top", "ul\n  #top", "ul#top"),
        ("css", "a:hover > b", "a:hover>b", "a :hover > b"),
        (
            "css",
            "a[href] { margin: 0 .5em }",
            "a[href]{margin:0  .5em}",
            "a [href] { margin: 0 .5em }",
        ),
        ("r", "x <- 5", "x<-5", "x < -5"),
        ("javascript", "return x;", "return  x", "return\nx;"),
    ],
)
def test_spacing_counts_where_it_changes_what_code_means(marked, language, reference, same, other):
    settings = CodeSettings(language=language)
    assert marked("Write it.", reference, same, settings).mark == 1
    assert marked("Write it.", reference, other, settings).cause is Cause.OTHER_CODE


@pytest.mark.parametrize(
    ("reference", "answer"),
    [
        ("-5 °C", "5 °C below zero"),
        ("-5 °C", "five degrees below freezing"),
        ("-5", "5 below zero"),
        ("5 °C", "5 degrees below zero"),
        ("2 hours", "2 hours 30"),
        ("150 minutes", "2 hours 30"),
        ("1.8 m", "1 m 80"),
        ("90 minutes", "1 hour 30"),
        ("-1", "1 below zero"),
        ("500000", "half a million"),
        ("250000", "a quarter of a million"),
        ("2500000", "two and a half million"),
        ("6", "half a dozen"),
    ],
)
def test_a_number_that_is_only_partly_read_is_never_sure(marked, reference, answer):
    assert not marked("What is it?", reference, answer).sure


@pytest.mark.parametrize(
    ("prompt", "reference", "answer"),
    [
        ("How many degrees below zero is it?", "5", "5 below zero"),
        ("What is it?", "-5 °C", "-5 °C below zero"),
        ("What is it?", "500000", "half a million = 500,000"),
        ("What is it?", "150 minutes", "2 hours 30 minutes"),
    ],
)
def test_such_words_do_no_harm_where_they_change_nothing(marked, prompt, reference, answer):
    result = marked(prompt, reference, answer)
    assert (result.mark, result.sure) == (1, True)
