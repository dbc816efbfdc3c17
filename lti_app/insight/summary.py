"""For each question: the spread of its marks, the ideas missed, and the wrong answers."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy.orm import Session

from grader.types import Verdict
from lti_app.db.reach import EVERYONE, Reach
from lti_app.insight.measures import Measures, measure
from lti_app.insight.responses import Response, responses_to
from lti_app.marking.groups import MAX_SELECTED
from lti_app.models import Question, Quiz, Wording

MAX_BARS = 11
MAX_GROUPS = 5
# At or below this share of the points, an answer counts as wrong.
WRONG = 0.5
_IN_PART = "in part"


@dataclass(frozen=True)
class MissedIdea:
    text: str
    missed: int
    # Those of the missed that said the opposite.
    contradicted: int
    in_part: int
    students: int


@dataclass(frozen=True)
class WrongGroup:
    """Wrong answers that say much the same."""

    # One answer for each wording, the commonest first.
    wordings: list[Response]
    students: int


@dataclass(frozen=True)
class Summary:
    question: Question
    measures: Measures
    # How many students have each share of the points, highest first.
    spread: list[tuple[float, int]]
    is_rounded: bool
    missed_ideas: list[MissedIdea]
    # Written answers that the grader has read against the question's ideas, and those it has not.
    read: int
    unread: int
    groups: list[WrongGroup]
    # Of a choice: how many students chose each option, and then each that has gone since.
    options: list[tuple[str, int]]
    wrong: int
    blank: int


def summarise(session: Session, quiz: Quiz, reach: Reach = EVERYONE) -> list[Summary]:
    responses = responses_to(session, quiz, reach)
    measures = measure(quiz.questions, responses)
    return [_summary(q, measures[q.id], responses[q.id]) for q in quiz.questions]


def _summary(question: Question, measures: Measures, responses: Sequence[Response]) -> Summary:
    written = [response for response in responses if response.text.strip()]
    wrong = [r for r in written if r.grade <= WRONG and not r.is_personal]
    # Most edits leave the ideas as they were, and with them what was found.
    alike = {w.id for w in question.wordings if _ideas_of(w) == _ideas_of(question.wording)}
    alike &= {w.id for w in question.wordings if w.kind is question.wording.kind}
    read = [r for r in written if r.verdicts and r.wording_id in alike]
    grades = [round(response.grade, 3) for response in responses]
    is_rounded = len(set(grades)) > MAX_BARS
    spread = Counter({0.0: 0, 1.0: 0})
    spread.update(int(grade * 10 + 0.5) / 10 if is_rounded else grade for grade in grades)
    return Summary(
        question=question,
        measures=measures,
        spread=sorted(spread.items(), reverse=True),
        is_rounded=is_rounded,
        missed_ideas=_missed_ideas(read),
        read=len(read),
        unread=len(written) - len(read),
        groups=_groups(wrong),
        options=_options(question, written),
        wrong=len(wrong),
        blank=len(responses) - len(written),
    )


def _ideas_of(wording: Wording) -> set[str]:
    """Or the references, from which the grader then takes them."""
    ideas = [] if wording.kind.is_final else wording.ideas
    return {idea["text"] for idea in ideas} or set(wording.references)


def _options(question: Question, responses: Sequence[Response]) -> list[tuple[str, int]]:
    if not (options := question.wording.options):
        return []
    chosen = Counter(line for response in responses for line in {*response.text.splitlines()})
    ever = {text: None for wording in reversed(question.wordings) for text in wording.options}
    return [(text, chosen[text]) for text in ever if text in options or chosen[text]]


def _missed_ideas(responses: Sequence[Response]) -> list[MissedIdea]:
    verdicts: dict[str, Counter[str]] = defaultdict(Counter)
    for response in responses:
        for idea, verdict in response.verdicts.items():
            verdicts[idea][_verdict(verdict, response)] += 1
    ideas = [
        MissedIdea(
            text=text,
            missed=count[Verdict.MISSING] + count[Verdict.CONTRADICTED],
            contradicted=count[Verdict.CONTRADICTED],
            in_part=count[_IN_PART],
            students=count.total(),
        )
        for text, count in verdicts.items()
        if count[Verdict.FOUND] < count.total()
    ]
    return sorted(ideas, key=lambda idea: -idea.missed)


def _verdict(graders: str, response: Response) -> str:
    """A teacher's full marks or zero overrule what the grader found, unless they were personal."""
    mark = response.grade if response.is_marked and not response.is_personal else None
    if mark == 1:
        return Verdict.FOUND
    # Where a question has one idea, the grader reports it found for any credit at all.
    if len(response.verdicts) == 1 and 0 < response.grade < 1 and not response.is_personal:
        return _IN_PART
    return Verdict.MISSING if mark == 0 and graders == Verdict.FOUND else graders


def _groups(wrong: Sequence[Response]) -> list[WrongGroup]:
    by_group: dict[object, dict[str, list[Response]]] = defaultdict(lambda: defaultdict(list))
    for response in wrong:
        text = response.text.rstrip()
        by_group[text if response.group is None else response.group][text].append(response)
    groups = []
    for by_text in by_group.values():
        # A group is no larger than what can be opened, so that its count is of what is there.
        commonest = sorted(by_text.values(), key=len, reverse=True)[:MAX_SELECTED]
        groups.append(WrongGroup([same[0] for same in commonest], sum(map(len, commonest))))
    return sorted(groups, key=lambda group: -group.students)[:MAX_GROUPS]
