import gzip
import json
import re
from math import exp, log

import pytest

from grader.difficulty.regression import Regression, shipped, shipped_names
from grader.evaluation import difficulty
from grader.evaluation.datasets import DataError
from grader.evaluation.difficulty import areas, question_difficulty
from grader.evaluation.squad import SquadQuestion, examples
from grader.fitting.difficulty import write_regressions

pytestmark = pytest.mark.usefixtures("without_spacy")

PASSAGE = f"Ada painted the old bridge. {'Rain fell on the hills all day. ' * 4}Bob slept."


@pytest.fixture
def data(tmp_path):
    rows = [
        {
            "title": f"Article {article}",
            "passage": PASSAGE,
            "question": "Who painted the old bridge?",
            "answers": [{"text": answer}],
            "systems_correct": right,
            "systems_total": 10,
        }
        for article in range(5)
        for answer, right in [("Ada", 10), ("Bob", 0), ("day", 5), ("Cy", 0)]
    ]
    (tmp_path / "squad").mkdir()
    lines = "\n".join(map(json.dumps, rows)).encode()
    (tmp_path / "squad/questions.jsonl.gz").write_bytes(gzip.compress(lines))
    return tmp_path


def test_the_regression_weighs_logarithms_held_within_their_range():
    regression = Regression(["rank", "rank_ner"], [1, 0], [9, 5], [2.0, 1.0], -3.0)
    assert regression.probability({"rank": 500}) == pytest.approx(1 / (1 + exp(3 - 2 * log(1 + 9))))


@pytest.mark.parametrize("parsed", [True, False])
def test_the_shipped_regressions_were_fitted_on_todays_metrics(parsed):
    assert shipped(parsed=parsed).names == shipped_names(parsed=parsed)


def test_the_tables_stand_beside_the_papers_and_the_length_baseline(data, monkeypatch):
    monkeypatch.setattr(difficulty, "FOLDS", 2)
    text = "\n".join(question_difficulty(data, None))
    assert "15 questions on 5 articles: 5 easy and 5 hard" in text and "words: 5." in text
    assert re.search(r"\| density .* \| 1\.000 \(0\.70\) \|", text)
    assert "| The answer's length alone | 0.500 | 0.500 | 0.500 |" in text
    assert "| beside_question_words | 1.000 | 0.000 |" in text
    assert "Left out, as" in text and "| typed |" not in text


def test_an_article_is_never_fitted_on_its_own_questions():
    # Only article 0 has ranks that differ, so only a fit that saw it could tell them apart.
    measured = [
        SquadQuestion(
            str(article), not is_hard, is_hard, {"rank": 9 if is_hard and not article else 1}
        )
        for article in range(5)
        for is_hard in (False, True)
    ]
    assert areas(measured, ["rank"]) == [0.5, 0.5, 0.5]


def test_a_refitted_regression_is_credited_and_ranks_its_examples(data):
    easy, hard, *_ = measured = examples(data, None)
    write_regressions(measured, data)
    stored = json.loads((data / "without-spacy.json").read_text())
    regression = Regression(**stored["regression"])
    assert regression.probability(easy.metrics) < 0.5 < regression.probability(hard.metrics)
    assert "SQuAD" in stored["credit"] and "CC BY-SA" in stored["licence"]


def test_a_missing_or_damaged_file_is_named(data):
    with pytest.raises(DataError, match="No such file"):
        examples(data / "nowhere", None)
    (data / "squad/questions.jsonl.gz").write_bytes(gzip.compress(b'{"title": "A"}'))
    with pytest.raises(DataError, match="line 1"):
        examples(data, None)
