import subprocess
import sys

import pytest

from grader.ideas import MAX_IDEAS, suggest_ideas


@pytest.mark.parametrize(
    ("reference", "ideas"),
    [
        ("Paris", ["Paris"]),
        ("Red, green and blue.", ["Red", "green", "blue"]),
        ("It stores fat and produces bile.", ["It stores fat", "produces bile"]),
        ("Veins are thin, while arteries are thick.", ["Veins are thin", "arteries are thick"]),
        ("No. Whales breathe air.", ["No. Whales breathe air"]),
        ("If it sticks, it is iron.", ["If it sticks, it is iron"]),
        ("Plants turn water and light into sugar", ["Plants turn water and light into sugar"]),
        ("Between 5 and 10", ["Between 5 and 10"]),
        ("", []),
    ],
)
def test_a_reference_splits_where_its_parts_stand_alone(reference, ideas):
    assert [idea.text for idea in suggest_ideas(reference)] == ideas


def test_a_long_reference_gives_few_ideas_that_share_the_points():
    ideas = suggest_ideas(" ".join(f"Step {n} is done next." for n in range(40)))
    assert len(ideas) == MAX_IDEAS
    assert sum(idea.share for idea in ideas) == pytest.approx(1)


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        (
            "import grader.ideas; grader.ideas.suggest_ideas('It stores fat and makes bile.')",
            ["torch", "onnxruntime", "nltk", "sklearn"],
        ),
        (
            "from grader import *; Grader().assess(Question('Why?', ('It melts',)), ['heat'])",
            ["torch", "transformers", "huggingface_hub.file_download"],
        ),
    ],
)
def test_nothing_heavier_than_needed_is_imported(code, unwanted):
    check = f"{code}; import sys; print(sorted(sys.modules.keys() & {unwanted}))"
    assert subprocess.check_output([sys.executable, "-c", check], text=True) == "[]\n"


@pytest.mark.parametrize(
    ("reference", "count"),
    [
        ("The skull shields the brain, holds the teeth and shapes the face.", 3),
        ("Fewer foxes hunt them, so more rabbits survive, because the young are not eaten.", 3),
        ("1) cheap fuel 2) low wages 3) good harbours", 3),
        ("Sie speichern Energie, isolieren den Körper, polstern Organe, bilden Hormone", 4),
        ("存储空间连续；支持随机访问。插入很慢。", 3),
        ("It sinks because of its weight.", 1),
        ("A metal, such as cast iron, sheet copper and white gold", 1),
    ],
)
def test_the_parts_of_one_sentence_are_ideas(reference, count):
    assert len(suggest_ideas(reference)) == count
