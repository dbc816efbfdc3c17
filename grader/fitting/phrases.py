"""Fits the weights in `grader/evidence/phrases.py`, on subjects that no network was tuned on.

python -m grader.fitting.phrases tuning
"""

import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from tqdm import tqdm

from grader.evidence import readers
from grader.evidence.comparison import Comparer
from grader.evidence.phrases import MIN_SAID, Chosen, Scores, phrase_numbers, word_features
from grader.fitting.written import HEAD_SUBJECTS, WrittenAnswer, read_written
from grader.networks.deberta import CONTRADICTED, SAID
from grader.networks.encoder import shared_encoder
from grader.text.words import align, word_spans, words_of
from grader.types import Span

_PRIOR_SCALE = 0.05


def main(folder: Path) -> None:
    answers = [each for each in read_written(folder) if each.subject in HEAD_SUBJECTS]
    is_true = np.concatenate([_within(each.text, each.true_phrases) for each in answers])
    is_false = np.concatenate([_within(each.text, each.false_phrases) for each in answers])
    for is_english in (True, False):
        reader = readers.newest(english=is_english)
        read = (_read(reader, answer) for answer in tqdm(answers))
        features, said = map(np.concatenate, zip(*read, strict=True))
        may_be_credited = (is_true | is_false) & (said > MIN_SAID / 2)
        true = _fit(features[may_be_credited], is_true[may_be_credited])
        print(f"{reader.id}: Weights({true}, {_fit(features, is_false)})")


def _read(reader: readers.Reader, answer: WrittenAnswer) -> tuple[Scores, Scores]:
    question, encoder = answer.question, shared_encoder(reader.sentence_encoder)
    comparer = Comparer(reader.network(), encoder, question.prompt, reader.is_english)
    whole = comparer.compare(question.references[0], answer.text)
    read, words = whole.coverage[0].answer, words_of(answer.text)
    scores = np.zeros((len(words), 3))
    for row, at in align(read.words, words).items():
        scores[at] = read.probabilities[row]
    said, false = scores[:, SAID], scores[:, CONTRADICTED]
    return word_features(phrase_numbers(answer.text), said, false), said


def _within(text: str, phrases: Sequence[Span]) -> Chosen:
    starts = [start for start, _ in word_spans(text)]
    return np.array([any(first <= at < last for first, last in phrases) for at in starts], bool)


def _fit(features: Scores, labels: Chosen) -> tuple[float, ...]:
    fitted = LogisticRegression(C=_PRIOR_SCALE, max_iter=1000).fit(features[:, 1:], labels)
    return tuple(np.append(fitted.intercept_, fitted.coef_).round(2).tolist())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
