from pathlib import Path

import pytest

from grader import Idea, Question, Verdict
from grader.fitting.written import parse_answer, read_written

QUESTION = Question("Why?", ("Because.",), tuple(Idea(text, 0.25) for text in "ABCD"))


def test_labels_become_verdicts_and_ranges_of_the_plain_text():
    answer = parse_answer("a/1/1", QUESTION, "plain", "«1,2|Both», «x2,3|neither» and «!|fish».")
    quoted = [
        (finding.verdict, [answer.text[start:end] for start, end in finding.spans])
        for finding in answer.findings
    ]
    assert (answer.text, answer.false_additions) == ("Both, neither and fish.", ((18, 22),))
    denied = (Verdict.CONTRADICTED, ["neither"])
    assert quoted == [(Verdict.FOUND, ["Both"]), denied, denied, (Verdict.MISSING, [])]


@pytest.mark.parametrize("labelled", ["«5|five»", "«1|open", "«1|a «2|b»»", "«words»"])
def test_a_bad_label_is_refused_with_its_answers_id(labelled):
    with pytest.raises(ValueError, match="a/1/1"):
        parse_answer("a/1/1", QUESTION, "plain", labelled)


def test_the_whole_set_reads():
    answers = list(read_written(Path(__file__).parents[3] / "tuning"))
    assert len({answer.id for answer in answers}) == len(answers) >= 3000
