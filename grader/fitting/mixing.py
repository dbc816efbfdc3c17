"""Draws the samples for one round of tuning."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from grader.fitting import edits
from grader.fitting.examples import CORRECT, Sample, read_training, sample_of
from grader.fitting.harder import HarderGenerator
from grader.fitting.lexicon import Lexicon
from grader.fitting.trivia import read_trivia
from grader.fitting.word_labels import LabelledSample, label_sample, label_written
from grader.fitting.written import HEAD_SUBJECTS, TEST_SUBJECTS, read_written


@dataclass(frozen=True)
class Mix:
    """How many samples a round takes from each source."""

    written: int
    scientsbank: int
    beetle: int
    saf: int
    trivia: int
    generated: int


class Sources:
    """The answers to tune on, and those of other questions that the head is fitted on."""

    def __init__(self, data: Path, wordnet: Path, written: Path) -> None:
        self.lexicon = Lexicon(wordnet)
        splits = {name: read_training(data, name) for name in ("scientsbank", "beetle", "saf")}
        self.real = {name: [*map(sample_of, tuning)] for name, (tuning, _) in splits.items()}
        self.real_for_head = {name: held_out for name, (_, held_out) in splits.items()}
        self.trivia = read_trivia(data)
        answers = list(read_written(written))
        self.written = [a for a in answers if a.subject not in HEAD_SUBJECTS + TEST_SUBJECTS]
        self.written_for_head = [answer for answer in answers if answer.subject in HEAD_SUBJECTS]

    def draw(self, mix: Mix, random: Random) -> list[LabelledSample]:
        # Transcribers corrected SciEntsBank's spelling, which nobody does for a real class.
        samples = [
            replace(sample, answer=edits.terse(edits.misspelt(sample.answer, random)))
            if random.random() < 0.1
            else sample
            for sample in self.real["scientsbank"]
        ]
        samples = random.sample(_with_other_references(samples, random), mix.scientsbank)
        samples += random.sample(_with_other_references(self.real["beetle"], random), mix.beetle)
        samples += random.sample(self.real["saf"], mix.saf)
        for is_right in (True, False):
            alike = [sample for sample in self.trivia if (sample.target == CORRECT) == is_right]
            samples += random.sample(alike, mix.trivia // 2)
        generator = HarderGenerator(self.real["scientsbank"], self.lexicon, random)
        samples += generator.examples(mix.generated)

        classes = defaultdict(list)
        for answer in self.written:
            classes[answer.question].append(answer)
        written = random.sample(self.written, min(mix.written, len(self.written)))
        return [
            *map(label_sample, samples),
            *(label_written(answer, classes[answer.question], random) for answer in written),
        ]


def _with_other_references(samples: Sequence[Sample], random: Random) -> list[Sample]:
    """Lets a full, correct answer stand as the reference. A hundred are soon learnt by heart."""
    wordings = defaultdict(list)
    for sample in samples:
        if sample.target == CORRECT and 0.7 < len(sample.answer) / len(sample.reference) < 1.6:
            wordings[sample.reference].append(sample.answer)
    return [
        replace(sample, reference=random.choice(others))
        if random.random() < 0.35
        and (others := [text for text in wordings[sample.reference] if text != sample.answer])
        else sample
        for sample in samples
    ]
