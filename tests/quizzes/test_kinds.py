from dataclasses import fields

import pytest

from grader.kind_settings import (
    SETTINGS,
    AnswerKind,
    ChoiceSettings,
    ExactSettings,
    ListSettings,
    NumberSettings,
    Option,
)
from lti_app.models import Course, Quiz
from lti_app.quizzes.copying import copy_quiz
from lti_app.quizzes.trials import assess_next_trial
from lti_app.quizzes.values import QuestionValues
from tests.support.kinds import BOILING, CAPITAL, edit, editing, options, quiz_of, wording


def line(page):
    return " ".join(page.soup.select_one("#kind-line").text.split())


def assert_saves_unchanged(quiz):
    assert "Nothing was changed" in editing(quiz).submit("Save").text


def test_a_suggested_kind_follows_the_reference_and_a_chosen_one_stays(site):
    quiz = quiz_of(site, *BOILING)
    assert line(editing(quiz).page) == "Marked as: The number 78 °C"
    assert_saves_unchanged(quiz)

    edit(quiz, prompt="Name the primary colours of light.", reference="red, green and blue")
    assert wording(site).kind_settings == ListSettings()
    edit(quiz, kind="exact", exact_case=True)
    edit(quiz, prompt=BOILING[0], reference=BOILING[1])
    assert wording(site).kind_settings == ExactSettings(case=True)
    assert_saves_unchanged(quiz)


def test_an_existing_question_stays_meaning_and_shows_the_suggestion(site):
    quiz = site.place_quiz((*BOILING, 2))
    assert "Suggested instead: The number 78 °C" in editing(quiz).page.text
    assert_saves_unchanged(quiz)
    assert "Suggested instead: The number 80 °C" in edit(quiz, reference="80 °C").text
    assert wording(site).answer_kind is None


def test_a_chosen_kind_starts_from_its_suggested_settings_which_can_be_switched_off(site):
    quiz = site.place_quiz(("Give the chemical symbol of cobalt.", "Co", 2))
    edit(quiz, kind="exact")
    assert wording(site).kind_settings == ExactSettings(case=True)
    edit(quiz, exact_case=False)
    assert wording(site).kind_settings == ExactSettings()


def test_a_kind_can_be_chosen_before_any_reference_is_written(site):
    quiz = site.place_quiz()
    for kind in AnswerKind:
        page = editing(quiz).submit("Save", {"kind": kind.value, "reference": ""})
        assert page.status == 400, kind
        assert page.soup.select_one("[name=seen_kind]")["value"] == kind


def test_references_that_would_take_long_to_parse_are_refused_and_kept_in_the_form(site):
    references = [" or ".join(f"{letter}+{n}" for n in range(700)) for letter in "xy"]
    teacher = editing(site.place_quiz())
    page = teacher.submit("Save", {"kind": "formula", "reference": references})
    assert page.status == 400
    assert "the limit for this answer kind is 10,000" in line(page)
    assert references[1] in page.text
    assert wording(site).answer_kind is None


def test_an_unsure_suggestion_is_confirmed_by_choosing_it(site):
    quiz = quiz_of(site, "Complete the table.", "76-80")
    assert wording(site).kind_settings == NumberSettings(sure=False)
    assert "Confirm it" in editing(quiz).page.text
    assert "Unconfirmed" not in edit(quiz, kind="number").text
    assert wording(site).kind_settings == NumberSettings()


def test_the_form_offers_every_setting_and_every_value_of_one(site):
    page = editing(site.place_quiz()).page
    for kind, settings in SETTINGS.items():
        assert page.soup.select_one(f"[name=kind] [value={kind}]")
        for setting in (each for each in fields(settings) if each.name not in ("sure", "options")):
            control = page.soup.select_one(f"#settings-{kind} [name={kind}_{setting.name}]")
            assert control, setting.name
            if isinstance(setting.default, str):
                offered = {option["value"] for option in control.select("option")}
                assert offered == set(type(setting.default))


def test_settings_that_cannot_mark_are_refused_with_the_cause_and_nothing_is_lost(site):
    quiz = site.place_quiz((*BOILING, 2))
    number, tolerance = {"kind": "number"}, "number_tolerance_percent"
    for typed, cause, field in [
        (number | {tolerance: "lots"}, "must be a number", tolerance),
        (number | {tolerance: "200"}, "from 0 to 100", tolerance),
        (number | {"number_digits": "1.5"}, "a whole number", "number_digits"),
        (number | {"reference": "quite hot"}, "“quite hot”", "reference"),
        (options("Hot", "Cold"), "Tick the option that is right", "option_right"),
        (options("*Hot"), "from 2 to 26 options", "option_text"),
        (options("*Hot", " Hot "), "is there twice", "option_text"),
        (options("*" + "a" * 6000, "b" * 6000), "the limit is 10,000", "option_text"),
    ]:
        page = editing(quiz).submit("Save", typed | {"marking_notes": "Be kind."})
        assert page.status == 400 and cause in page.soup.select_one("[role=alert]").text
        assert page.soup.select_one("[aria-invalid]")["name"] == field
        assert "Be kind." in page.text
        for name, text in typed.items():
            if name.startswith("number_"):
                assert page.soup.select_one(f"[name={name}]")["value"] == text
        assert all(text.strip() in page.text for text in typed.get("option_text", []))
    assert editing(quiz).submit("Save", {"kind": "essay"}).status == 400
    assert wording(site).answer_kind is None


def test_a_choice_keeps_its_options_through_the_form_and_a_copy(site):
    typed = options("Lyon", "", "*<b>Paris</b>", "*Paname", option_feedback=["Too far south."])
    quiz = quiz_of(site, CAPITAL, marking_notes="Slang is fine.", **typed)
    stored = wording(site)
    assert stored.references == ["<b>Paris</b>", "Paname"]
    assert stored.kind_settings == ChoiceSettings(
        options=(Option("Lyon", "Too far south."), Option("<b>Paris</b>"), Option("Paname"))
    )
    assert_saves_unchanged(quiz)
    with site.database.begin() as session:
        source = session.get_one(Quiz, quiz.id)
        copy = copy_quiz(session, source, session.get_one(Course, source.course_id))
        assert QuestionValues.of(copy.questions[0]) == QuestionValues.of(source.questions[0])

    teacher = editing(quiz)
    assert "does not apply to choices" in teacher.submit("Save and check").text


@pytest.mark.parametrize(
    ("typed", "told", "untold"),
    [
        ({"answer": "351.15 K"}, ["2 / 2", "Read as 351.15 K"], "Provisional"),
        ({"answer": "78 °C or 90 °C"}, ["flagged for you", "several possible answers"], "unsure"),
        (
            options("*Hot", "Cold", option_feedback=["", "It boils."], answer="b"),
            ["0 / 2", "It boils."],
            "Hot",
        ),
    ],
)
def test_an_answer_is_tried_by_the_kind_in_the_form(site, typed, told, untold):
    teacher = editing(quiz_of(site, *BOILING))
    address = teacher.submit("Try it", typed).soup.find(id="trial")["data-src"]
    assert assess_next_trial(site.database)
    text = teacher.get(address).text
    assert all(each in text for each in told) and untold not in text, text
