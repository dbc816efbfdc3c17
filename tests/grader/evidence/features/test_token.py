import numpy as np
import pytest

from grader.evidence.features.token import bags, histogram, token_blocks, token_features

VECTORS = {"car": [1, 0, 0], "truck": [0.75, (1 - 0.75**2) ** 0.5, 0], "red": [-0.5, 0, 0.75**0.5]}


def vectors(words):
    return np.array([VECTORS.get(word, [0, 0, 0]) for word in words], dtype=np.float32)


def words(question, reference, answer):
    return [[token.word for token in bag] for bag in bags(question, reference, answer)]


def test_the_questions_words_are_demoted_in_any_inflection():
    found = words("Why do leaves fall?", "Falling saves water.", "It falls in the cold, cold wind")
    assert found == [["saves", "water"], ["cold", "wind"]]


def test_nothing_is_demoted_when_the_question_holds_the_reference():
    assert words("Acid or alkali?", "Acid", "alkali") == [["acid"], ["alkali"]]


def test_blocks_match_a_calculation_by_hand():
    # "car" scores 0.75, in bin 8; "red" scores −0.375, in bin 3.
    blocks = token_blocks("What passed, and when?", "A red car passed.", "A truck", vectors)
    assert blocks["overlap"].tolist() == [1, 0.5, 0.5]
    assert blocks["hops"].tolist() == [0, 0, 0, 0.5, 0, 0, 0, 0, 0.5, 0]
    assert np.argwhere(blocks["hops_tag"].reshape(5, 10) == 1).tolist() == [[1, 8], [2, 3]]
    assert blocks["tag_overlap"].tolist() == [0, 1, 0, 0, 0]
    assert blocks["question_type"].tolist() == [0, 1, 0, 0, 0, 1, 0, 0]


def test_synonyms_and_identical_words_overlap_without_vectors():
    blocks = token_blocks("What?", "cars qwzx", "automobile qwzx banana", vectors)
    assert blocks["overlap"] == pytest.approx([2 / 3, 1, 2 / 3])


def test_the_ends_of_the_range_fall_in_the_outer_bins():
    scores = np.array([-1, 0.79, 0.81, 1], dtype=np.float32)
    assert histogram(scores).tolist() == [0.25, 0, 0, 0, 0, 0, 0, 0, 0.25, 0.5]


@pytest.mark.parametrize(("reference", "answer"), [("car", ""), ("it is", "car"), ("", "")])
def test_an_empty_bag_gives_61_finite_features_and_no_overlap(reference, answer):
    features = token_features("Why?", reference, answer, vectors)
    assert features.shape == (61,)
    assert np.isfinite(features).all()
    assert not features[:3].any()
