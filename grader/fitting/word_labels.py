"""Examples for the coverage network: a label for the whole answer, and labels for its words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from grader.fitting.examples import CONTRADICTORY, CORRECT, IRRELEVANT, Sample, Target
from grader.fitting.written import WrittenAnswer
from grader.networks.deberta import CONTRADICTED, MISSING, SAID
from grader.text.clauses import clauses
from grader.text.tokenising import content_stems
from grader.types import Span, Verdict

_CLASSES = {Verdict.FOUND: SAID, Verdict.MISSING: MISSING, Verdict.CONTRADICTED: CONTRADICTED}
# How often a written answer is read against the list of ideas, and against another right answer.
_AGAINST_IDEAS, _AGAINST_AN_ANSWER = 0.25, 0.2
# A label for a whole answer says only roughly which of the reference's words it covers.
_WEIGHT_OF_A_WHOLE_LABEL = 0.3


@dataclass(frozen=True)
class LabelledIdea:
    verdict: int
    in_reference: Sequence[Span]
    in_answer: Sequence[Span] = ()


@dataclass(frozen=True)
class LabelledSample:
    sample: Sample
    ideas: Sequence[LabelledIdea] = ()
    weight_of_ideas: float = 1.0
    # None where the answer's words have no labels.
    false_additions: Sequence[Span] | None = None


def label_sample(sample: Sample) -> LabelledSample:
    verdicts = {CORRECT: SAID, IRRELEVANT: MISSING}
    if sample.target == CONTRADICTORY and len(clauses(sample.reference)) == 1:
        verdicts[CONTRADICTORY] = CONTRADICTED
    if sample.target not in verdicts:
        return LabelledSample(sample)
    idea = LabelledIdea(verdicts[sample.target], [(0, len(sample.reference))])
    return LabelledSample(sample, [idea], _WEIGHT_OF_A_WHOLE_LABEL)


def label_written(
    answer: WrittenAnswer, classmates: Sequence[WrittenAnswer], random: Random
) -> LabelledSample:
    """References come as prose, as lists of ideas and as a student's words, so samples do too."""
    ideas = [finding.idea for finding in answer.findings]
    models = [other for other in classmates if other is not answer and _is_a_model(other)]
    draw = random.random()
    places: Sequence[Sequence[Span]]
    if draw < _AGAINST_IDEAS:
        reference, spans = _joined(ideas, random)
        places = [[span] for span in spans]
    elif draw < _AGAINST_IDEAS + _AGAINST_AN_ANSWER and models:
        model = random.choice(models)
        reference, places = model.text, [finding.spans for finding in model.findings]
    else:
        reference = answer.question.references[0]
        places = _places(ideas, reference)
    labelled = [
        LabelledIdea(_CLASSES[finding.verdict], place, finding.spans)
        for finding, place in zip(answer.findings, places, strict=True)
    ]
    sample = Sample(answer.question.prompt, reference, answer.text, target_of(answer))
    return LabelledSample(sample, labelled, false_additions=answer.false_additions)


def target_of(answer: WrittenAnswer) -> Target:
    """The labels' shares, such that the expected mark is the share of the ideas that are said."""
    verdicts = [finding.verdict for finding in answer.findings]
    mark = min(1.0, verdicts.count(Verdict.FOUND) / answer.needed)
    is_contradicted = Verdict.CONTRADICTED in verdicts
    if is_contradicted or answer.false_additions:
        mark *= 0.75 if mark == 1 else 0.85
    full, none = max(0.0, 2 * mark - 1), max(0.0, 1 - 2 * mark)
    opposed = 0.85 if is_contradicted else 0.5 if answer.false_additions else 0.0
    return (full, 1 - full - none, none * opposed, none * (1 - opposed), 0.0)


def _is_a_model(answer: WrittenAnswer) -> bool:
    says_all = all(finding.verdict is Verdict.FOUND for finding in answer.findings)
    return says_all and not answer.false_additions and answer.style != "misspelt"


def _joined(ideas: Sequence[str], random: Random) -> tuple[str, list[Span]]:
    text, spans = "", {}
    for at in random.sample(range(len(ideas)), len(ideas)):
        spans[at] = (len(text), len(text) + len(ideas[at]))
        text += f"{ideas[at].rstrip('.')}. "
    return text, [spans[at] for at in range(len(ideas))]


def _places(ideas: Sequence[str], reference: str) -> list[list[Span]]:
    """The reference's words for each idea: those that only it has, and their neighbours."""
    stems = [content_stems(idea) for idea in ideas]
    if len(ideas) == 1:
        return [[(0, len(reference))]]
    places: list[list[Span]] = [[] for _ in ideas]
    for phrase in re.finditer(r"(?:[^.,;:]|[.,;:](?=\S))+", reference):
        words = list(re.compile(r"\S+").finditer(reference, *phrase.span()))
        owners = {}
        for position, word in enumerate(words):
            having = [at for at, own in enumerate(stems) if content_stems(word[0]) & own]
            if len(having) == 1:
                owners[position] = having[0]
        for position, word in enumerate(words if owners else ()):
            nearest = min((abs(other - position - 0.1), at) for other, at in owners.items())
            places[nearest[1]].append(word.span())
    return places
