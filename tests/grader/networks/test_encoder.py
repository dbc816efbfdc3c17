import numpy as np
import pytest

from grader.evidence.readers import MINILM
from grader.networks.encoder import Encoder


@pytest.fixture(scope="module")
def encoder():
    return Encoder(MINILM, cached_words=3)


def test_a_paraphrase_is_nearer_than_another_subject(encoder):
    text, same, other = encoder.sentence_vectors(
        ["The water evaporated.", "The liquid turned into vapour.", "Parliament passed a law."]
    )
    assert text @ text == pytest.approx(1)
    assert text @ same > text @ other + 0.3


def test_a_vector_is_the_same_to_the_bit_alone_or_in_a_batch(encoder):
    texts = ["", "salt", "iron", "wood", "It melts.", "It boils.", "Heat flows out. " * 70, "salt"]
    alone = [encoder.sentence_vectors([text])[0] for text in texts]
    assert np.array_equal(encoder.sentence_vectors(texts), alone)


def test_the_end_of_a_long_text_is_read(encoder):
    start = "We did the experiment in class. " * 40
    first, second, volcano = encoder.sentence_vectors(
        [start + "Volcanoes erupt lava. " * 20, start + "Banks lend money. " * 20, "volcano"]
    )
    assert first @ volcano > second @ volcano + 0.1


def test_more_words_than_the_cache_holds_all_get_their_vectors(encoder):
    words = ["salt", "iron", "wood", "salt", "glass", "air"]
    assert np.array_equal(encoder.word_vectors(words), encoder.sentence_vectors(words))
    assert encoder.word_vector.cache_info().currsize == 3
    assert encoder.word_vectors([]).shape == (0, 384)
