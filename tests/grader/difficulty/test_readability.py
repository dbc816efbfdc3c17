from math import log2

import pytest

from grader.difficulty.passage import read_passage
from grader.difficulty.readability import cross_entropy, readability, syllables


def metrics(text):
    return readability(read_passage(text))


def test_lengths_syllables_and_the_reading_level():
    # 3 and 5 words. "Tiger" and "water" have two syllables, and "elephant" three.
    found = metrics("The tiger slept. An elephant drank the water.")
    assert found["sentence_count"] == 2
    assert found["sentence_length"] == (3 + 5) / 2
    assert found["syllables"] == (5 * 1 + 2 * 2 + 3) / 8
    assert found["reading_level"] == pytest.approx(0.39 * 4 + 11.8 * 1.5 - 15.59)


@pytest.mark.parametrize(
    ("word", "count"),
    [("colonel", 2), ("science", 2), ("florbinate", 3), ("zorble", 2), ("zzx", 1)],
)
def test_syllables_come_from_the_dictionary_or_else_from_the_vowels(word, count):
    assert syllables(word) == count


def test_senses_are_averaged_over_known_words_and_unknown_words_are_counted():
    # WordNet has "oxygen" in one synset and "dog" in eight. Only CMU has "Kowalski".
    found = metrics("The dog of Kowalski has 12 florbix and oxygen.")
    assert found["synsets"] == (8 + 1) / 2
    assert found["missing_from_wordnet"] == len(["Kowalski", "florbix"])
    assert found["missing_from_cmu"] == len(["florbix"])


def test_an_accent_hides_no_word_from_the_dictionaries():
    assert metrics("The café shut.") == metrics("The cafe shut.")


def test_pronouns_after_a_noun_and_repeated_nouns_are_links():
    found = metrics("It rained. Then Marie Curie found a metal. She named it, and so Curie won.")
    assert found["coreference_links"] == len(["She", "it", "Curie"])


def test_cross_entropy_is_the_mean_surprise_with_one_added_to_each_count():
    # 3 + 1, 2 + 1 and an unknown word's 1 make 8.
    bits = cross_entropy(["the", "cat", "florbix"], {"the": 3, "cat": 2})
    assert bits == pytest.approx((1 + log2(8 / 3) + 3) / 3)
    rare = metrics("Mitochondria oxidise pyruvate.")["cross_entropy"]
    assert metrics("He was in the house.")["cross_entropy"] < 10 < 19 < rare


def test_wrapped_lines_and_initials_end_no_sentence_but_a_heading_does():
    text = (
        "Rings\r\nThe long story of the ring and its bearer was written by\r\n"
        "J. R. R. Tolkien in\r\nhis spare time."
    )
    passage = read_passage(text)
    assert passage.sentence_count == 2
    assert all(text[word.start : word.end] == word.text for word in passage.words)
