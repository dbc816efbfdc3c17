import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from grader import prepare


@pytest.fixture
def encoders(tmp_path, monkeypatch):
    source = prepare.locate(prepare.SENTENCE_ENCODER)
    folder = tmp_path / "encoders"
    folder.mkdir()
    (folder / "all-MiniLM-L6-v2").symlink_to(source)
    monkeypatch.setenv("SHORTMARK_ENCODERS", str(folder))
    monkeypatch.setenv("SHORTMARK_CACHE", str(tmp_path / "cache"))
    return folder


def export(_=None):
    return prepare.sentence_encoder(prepare.SENTENCE_ENCODER, int8=True)


def test_concurrent_runs_export_once_and_then_need_no_source(encoders, capsys):
    with ThreadPoolExecutor(3) as pool:
        (folder,) = set(pool.map(export, range(3)))
    assert capsys.readouterr().err.count("Preparing") == 1
    shutil.rmtree(encoders)
    assert export() == folder
    assert prepare.session(folder).get_inputs()[0].name == "ids"


def test_other_weights_under_the_right_name_are_refused(encoders):
    (encoders / "nli-deberta-v3-xsmall").symlink_to(encoders / "all-MiniLM-L6-v2")
    with pytest.raises(prepare.EncoderError, match="does not hold the weights"):
        prepare.entailment_network(tuned=True)


def test_a_cache_that_cannot_be_written_is_named(encoders, tmp_path):
    (tmp_path / "cache").touch()
    with pytest.raises(prepare.EncoderError, match="SHORTMARK_CACHE"):
        export()
