"""Marks a list: all of its items, any few of them, or all in order."""

from collections.abc import Sequence

from grader.kind_settings import ListMode, ListSettings
from grader.kinds.lists.items import Item, read_lists
from grader.kinds.lists.mentions import Mention, NumberFinder, WordFinder, as_amounts
from grader.kinds.references import read_scheme
from grader.kinds.results import Assess, Cause, Result, best
from grader.kinds.wording import HEDGE, RETRACTION
from grader.remarks import Sentence
from grader.text.phrasing import excerpt
from grader.types import Finding, Question, Verdict

# With these, the order that is meant may not be the order that is written.
_ORDER_WORDS = {"before", "after"}


class ListMarker:
    def __init__(self, question: Question, settings: ListSettings, assess: Assess) -> None:
        self.settings = settings
        rejected = [
            *read_scheme(question.references).rejected,
            *(w.text for w in question.wrong_answers),
        ]
        self.lists: list[tuple[list[Item], NumberFinder | WordFinder]] = []
        for items in read_lists(question.references, settings):
            if amounts := as_amounts(items):
                self.lists.append((items, NumberFinder(amounts)))
            else:
                reader = assess if settings.by_meaning else None
                self.lists.append((items, WordFinder(question.prompt, items, rejected, reader)))

    def mark(self, answer: str) -> Result:
        return best([self._result(answer, items, finder) for items, finder in self.lists])

    def _result(self, answer: str, items: list[Item], finder: NumberFinder | WordFinder) -> Result:
        mentions = finder.mentions(answer)
        needed = self.settings.count if self.settings.mode is ListMode.ANY else len(items)
        offered = _distinct([each for each in mentions if each.counts], answer)
        wrong = [each for each in offered if each.index is None]
        right = [each for each in offered if each.index is not None]
        credited = _in_order(offered) if self.settings.mode is ListMode.ORDERED else right
        # A wrong item in place of a right one has already lost that item's credit.
        extras = min(len(wrong), max(0, len(offered) - needed))
        mark = max(0.0, min(needed, len(credited)) - self.settings.extra_cost * extras) / needed

        cause = next((each.cause for each in mentions if each.cause), None)
        is_by_meaning = isinstance(finder, WordFinder) and self.settings.by_meaning
        if not mentions:
            cause = Cause.UNREADABLE
        elif (
            right
            and RETRACTION.search(answer)
            and not any(RETRACTION.search(i.text) for i in items)
        ):
            cause = Cause.NEGATED
        elif right and wrong and extras and HEDGE.search(answer):
            cause = Cause.SEVERAL_ANSWERS
        elif self.settings.mode is ListMode.ORDERED and _ORDER_WORDS & set(answer.lower().split()):
            cause = Cause.EXTRA_WORDS
        elif is_by_meaning and mark < 1 and any(not each.is_known_wrong for each in wrong):
            # A teacher's list of possibilities is seldom all that there are.
            cause = cause or (Cause.OTHER_ITEM if self.settings.mode is ListMode.ANY else None)

        findings = [
            Finding(
                items[each.index].text,
                Verdict.FOUND if each in credited else Verdict.CONTRADICTED,
                (each.span,),
            )
            for each in right
            if each.index is not None
        ]
        given = {each.index for each in right}
        if self.settings.mode is not ListMode.ANY:
            findings += [
                Finding(item.text, Verdict.MISSING)
                for i, item in enumerate(items)
                if i not in given
            ]
        elif len(right) < needed:
            findings.append(Finding(f"{needed - len(right)} more of the items", Verdict.MISSING))
        if wrong:
            findings.append(
                Finding("No wrong items", Verdict.CONTRADICTED, tuple(m.span for m in wrong))
            )
        advice = [Sentence.LOOK_AT_WORDS(words=excerpt(answer[slice(*m.span)])) for m in wrong[:1]]
        if len(credited) < len(right):
            advice.append(Sentence.CHECK_ORDER())
        if len(offered) < needed:
            advice.append(Sentence.POINTS_MADE(made=len(right), total=needed))
        return Result(mark, cause, tuple(findings), tuple(advice) if mark < 1 else ())


def _distinct(mentions: Sequence[Mention], answer: str) -> list[Mention]:
    """Repeats count once."""
    found: dict[object, Mention] = {}
    for each in mentions:
        found.setdefault(
            answer[slice(*each.span)].lower() if each.index is None else each.index, each
        )
    return list(found.values())


def _in_order(offered: Sequence[Mention]) -> list[Mention]:
    """Those in their right places, or, if they are more, those in order with all the others."""
    placed = [each for place, each in enumerate(offered) if each.index == place]
    right = [(each.index, each) for each in offered if each.index is not None]
    ordered = [
        each
        for place, (index, each) in enumerate(right)
        if all(
            (other < index) == (other_place < place) for other_place, (other, _) in enumerate(right)
        )
    ]
    return max(placed, ordered, key=len)
