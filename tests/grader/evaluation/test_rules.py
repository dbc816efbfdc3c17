from grader import Question
from grader.evaluation.rules import RuleTrial, measure


def test_a_rule_is_credited_with_the_answers_that_fail_without_it():
    question = Question("Who was shot in Dallas?", ("John F. Kennedy",), answer_kind="meaning")
    table = measure(
        [RuleTrial("Cases as meaning", question, "JFK", lambda result: result.mark == 1)]
    )
    assert "| All on | 0 / 0 |" in table
    assert "| Abbreviations | +1 / " in table
    assert "| Amounts | 0 / 0 |" in table
