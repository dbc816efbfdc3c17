import numpy as np

from grader.evidence.features.sentence import sentence_features


def test_equation_one_with_and_without_the_question():
    reference, answer, question = np.array([[1, 2], [3, -1], [0, 5]], dtype=np.float32)
    without = [3, -2, 2, 3]
    added = [0, 10, 1, 3, 0, -5, 3, 6]
    assert sentence_features(reference, answer).tolist() == without
    rows = sentence_features(reference[None], answer[None], question[None])
    assert rows.tolist() == [without + added]
