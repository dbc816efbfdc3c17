import subprocess
import sys

import pytest

from grader.text.ideas import MAX_IDEAS, suggest_ideas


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
