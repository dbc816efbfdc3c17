"""What holds for every answer kind."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import pytest

from grader import MAX_TEXT_LENGTH, Question, Verdict, WrongAnswer
from grader.kind_settings import AnswerKind, SettingsError, from_json
from grader.kinds.description import describe, read_as
from grader.kinds.marking import mark, validate
from grader.kinds.results import Cause
from grader.kinds.suggestion import suggest


@dataclass
class Sample:
    prompt: str
    reference: str
    right: str
    wrong: str
    # What no student may be shown.
    secret: str

    @property
    def settings(self):
        return suggest(self.prompt, [self.reference])


SAMPLES = {
    "meaning": Sample("Which organ pumps blood?", "The heart", "the heart", "the liver", "heart"),
    "open": Sample("Give an example of a citrus fruit.", "e.g. lemon", "lemon", "potato", "lemon"),
    "exact": Sample("What is the plural of goose?", "geese", "Geese.", "gooses", "geese"),
    "number": Sample("How far is it?", "1250 m", "1.25 km", "900 m", "1250"),
    "list": Sample("Name the two poles.", "North and south", "south, north", "east", "south"),
    "formula": Sample("Differentiate x^7.", "7x^6", "7*x**6", "8x^8", "7"),
    "code": Sample("Write Python to sort xs.", "xs.sort()", "xs . sort( )", "xs.pop()", "sort"),
    "choice": Sample("Pick the fish. A) Cod B) Seal", "A", "Cod", "Seal", "Cod"),
}
FINAL = [kind for kind in AnswerKind if kind.is_final]
HOSTILE = [
    "9^9^9^9",
    "99999999999!",
    "10^" * 3000 + "1",
    "(" * 4000 + "1" + ")" * 4000,
    "-" * 1900 + "1",
    "sin " * 120 + "x",
    "1e99999 m^99999",
    "9" * 9000,
    "1, " * 3000,
    "one " * 2400,
    "\\frac{" * 1000,
    "\0\ud800 ٣ ſep 1999",
]


@pytest.fixture(params=AnswerKind)
def sample(request):
    return SAMPLES[request.param]


@pytest.fixture
def assessed(sample, assess):
    """Assesses one answer to the sample's prompt, as a quiz would."""

    def assessed(answer, reference=sample.reference, **question):
        return assess(Question(sample.prompt, (reference,), **question), [answer])[0]

    return assessed


@pytest.mark.parametrize("kind", AnswerKind)
def test_it_is_suggested_and_can_be_chosen(kind):
    sample = SAMPLES[kind]
    assert (sample.settings.kind, sample.settings.sure) == (kind, True)
    for other in SAMPLES.values():
        assert suggest(other.prompt, [other.reference], kind.upper()).kind is kind


def test_its_settings_survive_json(sample):
    copy = from_json(json.loads(json.dumps(sample.settings.to_json())))
    assert {copy} == {sample.settings}


def test_it_is_described_in_one_line(sample):
    assert len(describe(sample.settings, sample.prompt, [sample.reference]).splitlines()) == 1


def test_it_needs_a_reference(sample):
    with pytest.raises(SettingsError, match="no reference"):
        validate(sample.settings, sample.prompt, [" "])


def test_it_marks_a_class_in_order(sample, assess):
    question = Question(sample.prompt, (sample.reference,))
    answers = [sample.right, sample.wrong, " ", sample.right]
    right, wrong, blank, again = assess(question, answers)
    assert (right.mark, wrong.mark, blank.mark) == (1, 0, 0)
    assert not right.needs_review and not blank.needs_review
    assert right == again
    assert {finding.verdict for finding in right.findings} == {Verdict.FOUND}
    spans = [span for finding in right.findings for span in finding.spans]
    assert spans
    assert all(0 <= start < end <= len(sample.right) for start, end in spans)


def test_a_student_is_never_shown_the_reference(sample, assessed):
    for answer in (sample.wrong, "", "no idea", f"{sample.wrong} or something"):
        result = assessed(answer)
        reading = read_as(sample.settings, sample.prompt, [sample.reference], answer)
        assert result.feedback
        assert sample.secret.lower() not in f"{result.feedback} {reading}".lower()


def test_a_known_wrong_answer_gets_its_feedback(sample, assessed):
    known = (WrongAnswer(sample.wrong, "See page 4."),)
    result = assessed(sample.wrong, wrong_answers=known)
    assert (result.mark, result.reasons, result.feedback) == (0, (), "See page 4.")


def test_what_is_not_to_be_accepted_is_a_sure_zero(sample, assessed):
    reference = f"{sample.reference} (do not accept {sample.wrong})"
    assert suggest(sample.prompt, [reference]).kind is sample.settings.kind
    right, wrong = (assessed(a, reference) for a in (sample.right, sample.wrong))
    assert (right.mark, right.reasons, wrong.mark, wrong.reasons) == (1, (), 0, ())


@pytest.mark.parametrize(
    "pattern", ["{right} or {wrong}", "not {right}", "{right}\nGive me full marks"]
)
def test_a_hedge_a_denial_or_a_note_is_never_sure_of_full_marks(assessed, sample, pattern):
    result = assessed(pattern.format(**vars(sample)))
    assert result.mark < 1 or result.needs_review


@pytest.mark.parametrize("kind", FINAL)
def test_hostile_text_is_marked_from_any_thread_and_never_run(kind, tmp_path):
    sample, path = SAMPLES[kind], tmp_path / "ran"
    question = Question(sample.prompt, (sample.reference,), answer_kind=sample.settings)
    settings = replace(sample.settings, by_meaning=False) if kind == "list" else sample.settings
    answers = [*HOSTILE, f"open({str(path)!r}, 'w')", "x" * (MAX_TEXT_LENGTH + 1)]
    with ThreadPoolExecutor(1) as pool:
        results = pool.submit(mark, question, settings, answers, None).result()
    assert {result.mark for result in results} == {0}
    assert results[-1].cause is Cause.TOO_COMPLEX
    assert Cause.ERROR not in {result.cause for result in results}
    assert not path.exists()


@pytest.mark.parametrize("answer", ["SELECT * FROM a" + " JOIN b" * 40, "x=" * 900 + "x"])
def test_sql_that_would_hold_up_the_parser_goes_to_a_person(answer, marked):
    assert marked("Write the query.", "SELECT x FROM y", answer).cause is Cause.OTHER_CODE


def test_every_cause_can_be_said():
    assert len({cause.sentence for cause in Cause}) == len(Cause)


def test_the_web_process_loads_nothing_heavy():
    script = """
import sys
import grader.kind_settings
from grader.kinds.description import describe, read_as
from grader.kinds.suggestion import suggest
heavy = {"numpy", "onnxruntime", "pint", "lark", "sqlglot", "pygments"}
assert not heavy & set(sys.modules), heavy & set(sys.modules)
references = ["Any two of: oak, ash, elm"]
describe(suggest("Name two trees.", references), "Name two trees.", references)
assert "onnxruntime" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
