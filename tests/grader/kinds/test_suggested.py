from grader.kind_settings import ChoiceSettings, Option
from grader.kinds.description import describe
from grader.kinds.suggestion import suggest

OFFER = ChoiceSettings(options=(Option("Reject the offer"), Option("the offer")))


def test_a_range_for_one_value_is_surely_a_tolerance():
    settings = suggest("At what temperature does ethanol boil?", ["between 76 and 80 °C"])
    assert (settings.kind, settings.sure) == ("number", True)


def test_references_too_long_to_read_quickly_stay_meaning():
    numbers = ", ".join(map(str, range(95)))
    assert suggest("List them.", [numbers] * 50).kind == "meaning"


def test_an_option_is_no_instruction(marked):
    assert marked("What next?", "Reject the offer", "Reject the offer", OFFER).mark == 1
    assert "not" not in describe(OFFER, "What next?", ["Reject the offer"]).lower().split()


def test_an_equation_is_not_code():
    prompt = "Write an equation for the total cost, using a variable for the number of tickets."
    assert suggest(prompt, ["cost = 12 * t + 5"]).kind != "code"
    assert (
        suggest(prompt.replace("an equation", "a statement"), ["cost = 12 * t + 5"]).kind == "code"
    )
