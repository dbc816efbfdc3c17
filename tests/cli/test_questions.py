import csv
import io

import pytest
from click.testing import CliRunner

from lti_app.cli import main
from lti_app.cli.questions import ADDED_COLUMNS

HEADER = ["Passage", "question", "answer", "difficulty"]
PASSAGE = "The river floods in spring.\nThe stone bridge was designed by Mara Quill."
BRIDGE = [PASSAGE, "Who designed the stone bridge?", "Mara Quill", "easy"]


@pytest.fixture
def check(tmp_path):
    def run(*rows):
        file = tmp_path / "questions.csv"
        with file.open("w", newline="", encoding="utf-8-sig") as stream:
            csv.writer(stream, delimiter=";").writerows(rows)
        result = CliRunner().invoke(main, ["check-questions", str(file)])
        return result, list(csv.DictReader(io.StringIO(result.stdout)))

    return run


def test_each_row_gets_its_metrics_or_a_message_in_the_order_given(check):
    given_away = ["", "Quill built it. Who built it?", "Quill", ""]
    result, (bridge, bare, again) = check(HEADER, BRIDGE, given_away, BRIDGE)
    assert result.exit_code == 0
    assert list(bridge) == [*HEADER[:3], "previous_difficulty", *ADDED_COLUMNS]
    assert list(bridge.values())[:4] == BRIDGE and bridge == again
    assert (bridge["density"], bridge["nearest"], bridge["position"]) == ("3", "2", "11")
    assert 0 < float(bridge["difficulty"]) < 0.5 and not bridge["message"]
    assert bridge["answer_span"] == "Mara Quill" and "beside_question_words" in bridge["warnings"]
    assert bare["difficulty"] == bare["density"] == "" and "gives_away" in bare["warnings"]
    assert "row 3: There is no passage" in result.stderr


def test_a_row_past_the_limit_fails_the_command_but_loses_no_other_row(check):
    result, (long, bridge) = check(HEADER, ["word " * 20_001, *BRIDGE[1:]], BRIDGE)
    assert result.exit_code == 2 and "questions.csv, row 2: The passage has" in result.stderr
    assert "limit is 100,000" in long["message"] and not long["difficulty"]
    assert bridge["difficulty"]


def test_a_missing_column_is_named(check):
    result, rows = check(HEADER[1:], BRIDGE[1:])
    assert (result.exit_code, rows) == (2, []) and "no column is headed passage" in result.stderr
