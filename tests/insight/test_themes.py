from collections import Counter

from lti_app.insight.themes import MAX_CANDIDATES, find_themes

PROMPT = "Why does ice float on water?"


def test_answers_in_different_words_share_a_theme_and_the_largest_is_first():
    air = [
        "There is air trapped in it",
        "Because ice traps bubbles of air",
        "air bubbles are trapped inside the ice so it floats on water",
    ]
    cold = ["It is cold", "Ice floats on water because it's so cold!"]
    students = Counter([*cold, "Magic", *air, air[0]])
    first, second, third = find_themes(students, PROMPT, 5)
    assert (first[0], {*first}, {*second}, third) == (air[0], {*air}, {*cold}, ["Magic"])
    assert find_themes(students, PROMPT, 1) == [first]


def test_the_questions_own_words_a_negation_or_another_number_join_nothing():
    texts = [
        "Ice floats on water as it is salty",
        "Ice floats on water as it is flat",
        "It is heavy",
        "It isn’t heavy",
        "0.9",
        "0.1",
        "?",
        "冰",
    ]
    assert sorted(find_themes(Counter(texts), PROMPT, 20)) == sorted([text] for text in texts)
    assert find_themes({}, PROMPT, 5) == []


def test_a_theme_is_found_among_more_answers_than_are_tried_as_examples():
    noise = [f"x{number}" for number in range(2 * MAX_CANDIDATES)]
    air = [f"trapped air y{number}" for number in range(10)]
    assert {*find_themes(Counter(noise + air), PROMPT, 1)[0]} == {*air}
