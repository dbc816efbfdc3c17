"""Times the question check on passages up to the limit, ordinary and awkward.

python benchmarks/question_check_speed.py
"""

import time
from functools import partial
from random import Random

from grader import Grader, Question
from grader.difficulty.check import check_question
from grader.evaluation.metrics import markdown_table

QUESTION = Question("Who designed the stone bridge?", ("The bridge was Mara Quill's design.",))
ENDING = " The stone bridge was designed by Mara Quill."
LENGTHS = (1_000, 10_000, 100_000)
NOUNS = ("town", "river", "bridge", "market", "farmer", "railway", "stone", "valley", "mill")


def prose(random: Random, stop: str) -> str:
    first, second, third = random.sample(NOUNS, 3)
    return (
        f"the {first} stood by the {second} until a {third} came in {random.randrange(2000)}{stop} "
    )


KINDS = {
    "Sentences": partial(prose, stop="."),
    "One sentence": partial(prose, stop=""),
    "The answer over and over": lambda _: "Mara Quill ",
    "Punctuation": lambda random: random.choice("()[]\"'.,!"),
}


def seconds(passage: str) -> float:
    """Of CPU time, which other work on the machine disturbs least."""
    started = time.process_time()
    report = check_question(QUESTION, passage, partial(Grader().assess, QUESTION))
    assert report.difficulty is not None, report.message
    return time.process_time() - started


if __name__ == "__main__":
    print(f"First check, which loads everything: {seconds(ENDING):.1f} s")
    print(*check_question(QUESTION, ENDING).left_out)
    random = Random(0)
    rows = []
    for name, unit in KINDS.items():
        texts = ["".join(unit(random) for _ in range(length)) + ENDING for length in LENGTHS]
        times = [seconds(text[-length:]) for text, length in zip(texts, LENGTHS, strict=True)]
        rows.append([name, *(f"{each:.2f}" for each in times)])
    print(markdown_table(["Passage", *(f"{length:,} characters" for length in LENGTHS)], rows))
