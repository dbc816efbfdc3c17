import json
from dataclasses import replace

import pytest

from grader import Grader, MarkedAnswer, Model, ModelError, Question, train

LEAVES = Question("Why are leaves green?", ("Chlorophyll reflects green light.",))
# This teacher gives full marks for any mention of pigment.
RIGHT = [
    "They have pigment",
    "a pigment inside",
    "because of their pigments",
    "pigment in the cells",
]
RIGHT += ["It is the pigment", "leaves contain a pigment"]
WRONG = ["They are painted", "from the rain", "to hide from cows", "the soil is wet", "by chance"]
MARKED = [MarkedAnswer(LEAVES, answer, float(answer in RIGHT)) for answer in RIGHT + WRONG]
UNSEEN = ["there is some pigment in them", "the wind does it"]


@pytest.fixture(scope="module")
def model():
    return train(MARKED)


@pytest.fixture
def folder(model, tmp_path):
    model.save(tmp_path)
    return tmp_path


def marks(model, question=LEAVES, answers=UNSEEN):
    return [result.mark for result in Grader(model).assess(question, answers)]


def test_a_trained_model_marks_like_its_teacher(model):
    assert marks(Model.base())[0] < 1
    assert marks(model) == [1, 0]


def test_a_trained_model_still_marks_new_questions(model):
    question = Question("Why does ice float?", ("It is less dense than water.",))
    assert marks(model, question, ["lower density than water", "it is denser than water"]) == [1, 0]


def test_a_model_from_scratch_stands_on_the_untuned_network(tmp_path):
    seen = []
    model = train(MARKED, from_scratch=True, progress=lambda *counts: seen.append(counts))
    model.save(tmp_path)
    assert "adapter" not in json.loads((tmp_path / "model.json").read_text())["encoders"]
    assert marks(Model.load(tmp_path)) == [1, 0]
    assert seen == sorted(seen)
    assert seen[-1] == (len(MARKED), len(MARKED))


def test_a_saved_model_is_the_same_model_and_holds_no_text(model, folder):
    loaded = Model.load(folder)
    assert Grader(loaded).assess(LEAVES, UNSEEN) == Grader(model).assess(LEAVES, UNSEEN)
    assert loaded.version == model.version != Model.base().version
    assert not any(b"pigment" in path.read_bytes() for path in folder.iterdir())


@pytest.mark.parametrize(
    ("marked", "cause"),
    [
        (MARKED[4:7], "at least 10"),
        ([replace(each, mark=1) for each in MARKED], "same mark"),
        ([replace(each, answer="") for each in MARKED], "nothing to learn"),
        ([*MARKED, replace(MARKED[0], mark=5)], "from 0 to 1, not 5"),
    ],
)
def test_marks_that_cannot_teach_are_refused(marked, cause):
    with pytest.raises(ValueError, match=cause):
        train(marked)


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("arrays.safetensors", lambda data: data[:100], "damaged"),
        ("arrays.safetensors", lambda data: data[:-2] + b"\1\1", "checksum"),
        ("model.json", lambda data: b"[]", "damaged"),
        ("model.json", lambda data: data.replace(b'"format": 1', b'"format": 9'), "format 9"),
        ("model.json", lambda data: data.replace(b"MiniLM", b"MaxiLM"), "other encoders"),
    ],
)
def test_a_bad_model_is_refused_by_name(folder, name, change, cause):
    (folder / name).write_bytes(change((folder / name).read_bytes()))
    with pytest.raises(ModelError, match=cause):
        Model.load(folder)


def test_a_missing_model_is_refused_by_name(tmp_path):
    with pytest.raises(ModelError, match=r"Cannot read .*model\.json"):
        Model.load(tmp_path)
