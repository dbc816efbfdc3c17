import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from grader.evidence.readers import DEBERTA, MINILM
from grader.networks.checkpoints import session
from grader.networks.encoder import exported
from grader.types import EncoderError


@pytest.fixture
def encoders(tmp_path, monkeypatch):
    source = MINILM.locate()
    folder = tmp_path / "encoders"
    folder.mkdir()
    (folder / "all-MiniLM-L6-v2").symlink_to(source)
    monkeypatch.setenv("SHORTMARK_ENCODERS", str(folder))
    monkeypatch.setenv("SHORTMARK_CACHE", str(tmp_path / "cache"))
    return folder


def export(_=None):
    return exported(MINILM, int8=True)


def test_concurrent_runs_export_once_and_then_need_no_source(encoders, capsys):
    with ThreadPoolExecutor(3) as pool:
        (folder,) = set(pool.map(export, range(3)))
    assert capsys.readouterr().err.count("Preparing") == 1
    shutil.rmtree(encoders)
    assert export() == folder
    assert session(folder).get_inputs()[0].name == "ids"


def test_encoders_come_from_the_admins_folder(encoders):
    assert MINILM.locate() == encoders / "all-MiniLM-L6-v2"
    with pytest.raises(EncoderError, match="SHORTMARK_ENCODERS is set, but neither"):
        DEBERTA.locate()


@pytest.mark.parametrize("name", ["config.json", "tokenizer.json", "model.safetensors"])
def test_a_file_with_another_digest_is_refused_by_name(encoders, name):
    link = encoders / "all-MiniLM-L6-v2"
    source = link.resolve()
    link.unlink()
    shutil.copytree(source, link, copy_function=os.symlink)
    (link / name).unlink()
    (link / name).write_text("{}")
    with pytest.raises(EncoderError, match=f"{name} is damaged, or is not .* {MINILM.revision}"):
        export()


def test_an_export_of_the_first_release_is_used_as_it_is(encoders, tmp_path):
    folder = tmp_path / "cache" / "all-MiniLM-L6-v2-f968120c8741"
    folder.mkdir(parents=True)
    assert export() == folder


def test_the_pinned_revision_is_the_one_that_is_fetched():
    assert MINILM.locate().name == MINILM.revision


def test_a_cache_that_cannot_be_written_is_named(encoders, tmp_path):
    (tmp_path / "cache").touch()
    with pytest.raises(EncoderError, match="SHORTMARK_CACHE"):
        export()
