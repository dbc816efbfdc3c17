import pytest

from grader.text import wordnet


@pytest.mark.parametrize(
    ("word", "base"), [("mice", "mouse"), ("Boxes", "box"), ("went", "go"), ("bigger", "big")]
)
def test_inflected_forms_resolve(word, base):
    assert base in wordnet.base_forms(word)


def test_synonyms_share_a_synset():
    assert wordnet.are_synonyms("cars", "automobiles")
    assert not wordnet.are_synonyms("car", "bicycle")


def test_antonyms_hold_both_ways_and_when_inflected():
    assert wordnet.are_antonyms("increases", "decreased")
    assert wordnet.are_antonyms("colder", "hot")
    assert not wordnet.are_antonyms("hot", "warm")


def test_synsets_are_counted_over_parts_of_speech():
    assert wordnet.synset_count("dogs") == 7 + 1  # Nouns and a verb.
    assert wordnet.synset_count("qwzx") == 0
