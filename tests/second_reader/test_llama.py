"""The protocol, against a real server. Its model is far too small to mark well."""

import shutil

import pytest

from lti_app.models import Answer, Opinion, Proposal
from lti_app.second_reader import client
from tests.second_reader.steps import RIGHT, hand_in, run
from tests.support.site import ICE
from tests.support.students import rows

pytestmark = pytest.mark.needs_llama
KEY = "a-test-key"


@pytest.fixture(scope="module")
def llama(tmp_path_factory):
    if not (program := shutil.which("llama-server")):
        pytest.skip("llama.cpp is not installed")
    from tests.support.llama import MODEL, llama_server

    options = ["--api-key", KEY, "--ctx-size", "2048", "--parallel", "1", "--threads", "1"]
    with llama_server(program, tmp_path_factory.mktemp("llama"), *options) as url:
        yield {"URL": url, "MODEL": MODEL, "KEY": KEY, "TIMEOUT": "600"}


@pytest.fixture
def reader_settings(llama):
    return llama


def test_doctor_gets_an_opinion_and_names_a_wrong_key(shortmark):
    outcome = shortmark("doctor", "reader")
    assert outcome.exit_code == 0, outcome.output
    assert "SHORTMARK_LLM_KEY (401)" in shortmark("doctor", "reader", llm_key="wrong").output


def test_an_opinion_is_stored_and_weighed_and_a_request_too_long_has_its_cause(site, llama):
    ideas = [
        {"text": text, "share": 0.5, "hint": ""}
        for text in ("Water expands as it freezes.", "Ice is less dense than water.")
    ]
    quiz = site.place_quiz((*ICE, {"ideas": ideas}), uses_second_reader=True)
    hand_in(quiz, "student-1", RIGHT)
    hand_in(quiz, "student-2", " ".join(map(str, range(1000))))
    site.work()

    read, too_long = rows(site, Opinion)
    assert (read.cause, read.model) == ("", llama["MODEL"])
    assert [finding["idea"] for finding in read.findings] == [idea["text"] for idea in ideas]
    assert rows(site, Answer)[0].latest.local_mark is not None
    assert "rejected the request (400)" in too_long.cause
    assert quiz.score("student-1") is not None


def test_a_request_for_drafts_is_accepted_and_a_cut_off_reply_is_known(site, monkeypatch):
    # This model rambles on to any limit when it drafts, so the limit may as well be low.
    monkeypatch.setattr(client, "MAX_TOKENS", 8)
    site.place_quiz().launch("teacher").send("/questions/1/proposal/new")
    run(site)
    [proposal] = rows(site, Proposal)
    assert proposal.cause == "The model's reply was cut off."
