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
