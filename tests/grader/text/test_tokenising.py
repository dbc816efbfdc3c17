import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.text.tokenising import (
    NEGATIONS,
    STOP_WORDS,
    content_tokens,
    normalise,
    sentences,
    tokens,
)


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("It’s  “ﬁne”\u00a0– ok", 'It\'s "fine" - ok'),
        ("10² and 10⁻³", "10^2 and 10^-3"),
        ("1½ cups of H₂O", "1 1/2 cups of H2O"),
        ("os\u200bmo\u00adsis", "osmosis"),
        ("cafe\u0301", "café"),
    ],
)
def test_typography_is_made_plain_without_changing_values(typed, plain):
    assert normalise(typed) == plain


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("It doesn’t. It is not.", "it does not . it is not ."),
        ("can't cant cannot WON'T dont", "can not can not can not will not do not"),
        ("Ann's sure they're", "ann 's sure they are"),
        ("1,200.5kg, .5 and 1,2", "1,200.5 kg , .5 and 1 , 2"),
        ("x²<=CO₂ 2nd", "x ^2 <= co2 2nd"),
        ("os\u200bmosis \u200b", "osmosis"),
    ],
)
def test_text_is_split_into_plain_words(text, words):
    assert [token.word for token in tokens(text)] == words.split()


def test_sentences_end_at_stops_and_lines_but_not_abbreviations_or_decimals():
    text = " Metals, e.g. iron, are 7.8 times denser. they sink!\n- so do rocks.Wood floats"
    assert [sentence.text for sentence in sentences(text)] == [
        "Metals, e.g. iron, are 7.8 times denser.",
        "they sink!",
        "- so do rocks.",
        "Wood floats",
    ]


def test_tokens_have_tags_and_stems():
    found = content_tokens("The hot gases quickly expanded.")
    assert [token.tag[:2] for token in found] == ["JJ", "NN", "RB", "VB"]
    assert found[-1].stem == "expand"


def test_negations_are_neither_stop_words_nor_content():
    assert not NEGATIONS & STOP_WORDS
    assert [token.text for token in tokens("It isn't wet") if token.is_negation] == ["n't"]
    assert [token.word for token in content_tokens("It isn't wet")] == ["wet"]


@settings(derandomize=True, deadline=None, database=None)
@given(st.text() | st.text("dont'’ cas.\n²½1\u200b\u0301ﬁİ"))
def test_offsets_point_in_order_into_the_text_as_typed(text):
    for parts in (tokens(text), sentences(text)):
        end = 0
        for part in parts:
            assert end <= part.start < part.end
            assert text[part.start : part.end] == part.text
            end = part.end
