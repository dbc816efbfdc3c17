import json
from dataclasses import replace

import numpy as np
import pytest

from grader import Grader, MarkedAnswer, Model, ModelError, Question, train
from grader.courses.examples import MemoryCache
from grader.evidence import readers, store
from grader.evidence.readers import ENGLISH_1, UNTUNED_1
from grader.training import train_on

LEAVES = Question("Why are leaves green?", ("Chlorophyll reflects green light.",))
RIGHT = ["They have pigment", "a pigment inside", "because of their pigments", "It is the pigment"]
RIGHT += ["pigment in the cells", "leaves contain a pigment"]
WRONG = ["They are painted", "from the rain", "to hide from cows", "the soil is wet", "by chance"]
MARKED = [MarkedAnswer(LEAVES, answer, float(answer in RIGHT)) for answer in RIGHT + WRONG]
UNSEEN = ["there is some pigment in them", "the wind does it"]


def few_features(source):
    meaning = source.encoder.vector(source.comparison.answer)
    return {"meaning": meaning, "labels": np.array(source.comparison.before_rules, np.float32)}


@pytest.fixture
def add_reader(tmp_path, monkeypatch):
    """Adds a reader with other features, and fits its base model."""

    def add():
        unfitted = replace(
            ENGLISH_1,
            version=3,
            features=few_features,
            block_sizes={"meaning": 384, "labels": 5},
            head_prior_scale={"labels": 0.3, "meaning": 0.2},
            course_prior_scale={"intercept": 0.4, "prediction": 0.8},
            question_prior_scale={"intercept": 0.5, "meaning": 0.7},
            base_model=None,
        )
        before = readers.READERS
        monkeypatch.setattr(readers, "READERS", (*before, unfitted))
        train_on(unfitted, MARKED, None).save(tmp_path / "base")
        reader = replace(unfitted, base_model=tmp_path / "base")
        monkeypatch.setattr(readers, "READERS", (*before, reader))

    return add


def test_a_new_reader_takes_new_models_and_leaves_old_ones_as_they_were(add_reader, tmp_path):
    cache = MemoryCache()
    old = train(MARKED, cache=cache)
    old.save(tmp_path / "old")
    before = Grader(old, cache).assess(LEAVES, UNSEEN, MARKED[:3])
    assert old.is_on_newest_reader
    entries = len(cache)

    add_reader()
    new = train(MARKED, cache=cache)
    new.save(tmp_path / "new")
    old, new = Model.load(tmp_path / "old"), Model.load(tmp_path / "new")
    assert (old.reader.id, old.is_on_newest_reader) == ("english-2", False)
    assert (new.reader.id, new.is_on_newest_reader) == ("english-3", True)
    assert Model.base().reader is new.reader
    assert [each.mark for each in Grader(new, cache).assess(LEAVES, UNSEEN, MARKED[:3])] == [1, 0]
    assert len(cache) == 2 * entries
    assert Grader(old, cache).assess(LEAVES, UNSEEN, MARKED[:3]) == before


def test_a_model_on_a_reader_that_is_not_here_is_refused(add_reader, tmp_path, monkeypatch):
    add_reader()
    monkeypatch.undo()
    with pytest.raises(ModelError, match="needs the reader 'english-3'"):
        Model.load(tmp_path / "base")


@pytest.mark.parametrize("reader", [ENGLISH_1, UNTUNED_1])
def test_a_file_that_names_no_reader_stays_on_the_first(add_reader, tmp_path, reader):
    train_on(reader, MARKED, None).save(tmp_path)
    settings = json.loads((tmp_path / "model.json").read_text())
    del settings["reader"], settings["version"]
    Model(settings, (tmp_path / "arrays.safetensors").read_bytes()).save(tmp_path)
    add_reader()
    assert Model.load(tmp_path).reader is reader


def test_new_rules_pass_over_the_cache_and_keep_the_model(tmp_path, monkeypatch):
    cache = MemoryCache()
    Model.base().save(tmp_path)
    before = Grader(cache=cache).assess(LEAVES, UNSEEN)
    monkeypatch.setattr(store, "RULES_VERSION", store.RULES_VERSION + 1)
    assert Grader(Model.load(tmp_path), cache).assess(LEAVES, UNSEEN) == before
    assert len(cache) == 2 * len(UNSEEN)


def test_the_first_reader_has_not_changed():
    """Models in use depend on it. If this fails, undo the change and add a reader instead."""
    model = Model.load(ENGLISH_1.base_model)
    assert model.version == "base-c3ad7b625199"
    answers = [*UNSEEN, "green light bounces off the chlorophyll", "chlorophyll", "They reflect it"]
    expected = [each.expected_mark for each in Grader(model).assess(LEAVES, answers)]
    # Processors round 8-bit products differently.
    assert expected == pytest.approx([0.127, 0.034, 0.924, 0.403, 0.769], abs=0.03)
