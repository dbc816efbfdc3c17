"""Deals SciEntsBank's answers out to students, five each."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from random import Random

from grader import MarkedAnswer, Question
from grader.evaluation.common import as_marked
from grader.evaluation.datasets import SPLITS, load

QUESTIONS = 5
LONG_CHARACTERS = 1000
_MIN_ANSWERS = 30


@dataclass(frozen=True)
class Section:
    """Students who take one quiz. A sheet is one student's answers."""

    questions: tuple[Question, ...]
    sheets: list[tuple[str, ...]]


class Exam:
    def __init__(self, data: Path) -> None:
        rows = [row for split in SPLITS["scientsbank"] for row in load(data, "scientsbank", split)]
        self._random = Random(0)
        self._random.shuffle(rows)
        distinct = {(each.question, each.answer.strip()): each for each in as_marked(rows)}
        self.marked: list[MarkedAnswer] = [each for (_, text), each in distinct.items() if text]
        answers = defaultdict(list)
        for each in self.marked:
            answers[each.question].append(each.answer)
        self._answers = {q: texts for q, texts in answers.items() if len(texts) >= _MIN_ANSWERS}
        self._questions = cycle(self._random.sample(list(self._answers), len(self._answers)))

    def sections(self, students: int) -> list[Section]:
        """As many quizzes as it takes for every answer to be one that was given to its question."""
        sections = []
        while students:
            questions = tuple(islice(self._questions, QUESTIONS))
            sheets = list(islice(zip(*map(self._answers.get, questions), strict=False), students))
            sections.append(Section(questions, sheets))
            students -= len(sheets)
        return sections

    def one_section(self, students: int) -> Section:
        """One quiz. When a question's own answers run out, it gets those to other questions."""
        questions = tuple(islice(self._questions, QUESTIONS))
        everything = list(dict.fromkeys(each.answer for each in self.marked))
        columns = []
        for question in questions:
            others = self._random.sample(everything, len(everything))
            columns.append(islice(cycle(dict.fromkeys(self._answers[question] + others)), students))
        return Section(questions, list(zip(*columns, strict=True)))


def with_long_answers(section: Section, every: int = 10, length: int = LONG_CHARACTERS) -> Section:
    """Each such answer goes on with the words of the class's other answers to its question."""
    random, columns = Random(0), []
    for offset, column in enumerate(zip(*section.sheets, strict=True)):
        texts = list(column)
        for place in range(offset % every, len(texts), every):
            while len(texts[place]) < length:
                texts[place] += f" {random.choice(column)}"
            texts[place] = texts[place][:length].strip()
        columns.append(texts)
    return Section(section.questions, list(zip(*columns, strict=True)))
