from random import Random

import numpy as np

from grader.courses.examples import CourseMark, MemoryCache
from grader.courses.model import CourseGrader, CourseModel
from grader.courses.retraining import retrain
from grader.courses.words import train_word_vectors
from grader.types import MarkedAnswer, Question

# In this invented subject, each group's words are names for one thing.
GROUPS = [
    ["copper", "violin", "harbour", "pepper", "saddle"],
    ["marble", "trumpet", "meadow", "ginger", "ladder"],
    ["velvet", "piano", "canyon", "lemon", "basket"],
]
CACHE = MemoryCache()


def quiet(*_):
    pass


def material(groups):
    random = Random(0)
    return [" ".join(word for group in groups * 3 for word in random.choices(group, k=200))]


def question(group):
    return Question(f"What powers machine {GROUPS.index(group)}?", (f"It runs on {group[0]}.",))


def course():
    return [
        CourseMark(MarkedAnswer(question(group), f"It runs on {word}.", float(word in group)))
        for group, other in zip(GROUPS, GROUPS[1:] + GROUPS[:1], strict=True)
        for word in group[1:] + other[1:]
    ]


def test_word_vectors_are_repeatable_and_need_some_material():
    first, second = (train_word_vectors(material(GROUPS), quiet) for _ in range(2))
    assert np.array_equal(first.vectors, second.vectors)
    alike, unlike = (first.features(question(GROUPS[0]), word) for word in ("violin", "piano"))
    assert (alike > unlike + 0.5).all()
    assert first.features(question(GROUPS[0]), "Nothing familiar.") is None
    assert train_word_vectors(["Far too short."], quiet) is None


def test_word_vectors_enter_the_marks_only_where_they_measure_better():
    base = CourseModel.base()
    model, report = retrain(course(), base, material=material(GROUPS), cache=CACHE, progress=quiet)
    assert report["words"]["with"] < report["words"]["without"]
    stored = CourseModel.from_bytes(model.to_bytes(), "")
    asked = Question("What powers the new machine?", ("It runs on copper.",))
    answers = ["It runs on violin.", "It runs on piano."]
    alike, unlike = CourseGrader(stored, CACHE).assess(asked, answers)
    plain = CourseGrader(CourseModel(stored.model), CACHE).assess(asked, answers)
    assert alike.expected_mark > plain[0].expected_mark
    assert unlike.expected_mark < plain[1].expected_mark
    assert alike.model_version == model.version != plain[0].model_version
    assert CourseGrader(stored, CACHE).assess(asked, answers[:1]) == [alike]

    unrelated = material([["glacier", "moraine"], ["delta", "estuary"]])
    model, report = retrain(course(), base, material=unrelated, cache=CACHE, progress=quiet)
    assert (model.words, report["words"]["used"]) == (None, False)
