import pytest

from grader.difficulty import check, parsing


@pytest.fixture
def without_spacy(monkeypatch, tmp_path):
    monkeypatch.setenv(parsing.MODEL_SETTING, str(tmp_path / "no-model"))
    check._parse.cache_clear()
