"""What a student is told of an answer that was marked by its meaning.

It quotes only the student and the prompt, so it is safe to show while the quiz is open. A mark
that is in doubt is not called right or wrong, and what follows from it is worded as a guess.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from grader.evidence.rules import RuleResult
from grader.evidence.types import Category, Evidence
from grader.remarks import Remark, Remarks, Sentence, teachers_remarks, verdict_on
from grader.scoring.explanation import reachable_marks
from grader.text.question_parts import parts_answered
from grader.text.words import words_of
from grader.types import Assessment, Question, Reason, Span, Verdict

# A longer quotation is left out, as shortening it could change what it says.
_MAX_QUOTE_LENGTH = 120
# A guessed count of points is left out if it is this far from the guessed mark.
_MAX_MISFIT = 0.2
_NO_CREDIT = {
    Category.BLANK: Sentence.BLANK,
    Category.NO_ANSWER: Sentence.NO_ATTEMPT,
    Category.PROMPT: Sentence.REPEATS_PROMPT,
    Category.KNOWN_WRONG: Sentence.COMMON_MISTAKE,
}
_UNJUDGED = {Category.FOREIGN: Sentence.OTHER_LANGUAGE, Category.FAILED: Sentence.FAILED}


@dataclass(frozen=True)
class Remarker:
    question: Question
    answer: str
    evidence: Evidence
    assessment: Assessment

    def remarks(self) -> Remarks:
        said, category = self.assessment, self.evidence.category
        if not said.judged and category in _UNJUDGED:
            return (_UNJUDGED[category](),)
        # Saying which words worked, or what gave them away, would teach a better trick.
        if Reason.SUSPECTED_TRICK in said.reasons:
            return (Sentence.WAITING(),)
        written = [self.question.wrong_answers[at].feedback for at in said.mistakes]
        if said.reasons:
            gaps = () if said.mark == 1 else tuple(self._coverage()) or self._guessed_coverage()
            guesses = (Sentence.MAY_APPLY(text=text) for text in written if text)
            return (Sentence.WAITING(), *self._conflict(), *gaps, *guesses)
        on_mistakes = teachers_remarks(*written)
        if said.mark == 1:
            is_complete = all(finding.verdict is Verdict.FOUND for finding in said.findings)
            extent = Sentence.COVERS_ALL if is_complete else Sentence.COVERS_ENOUGH
            return (Sentence.CORRECT(), extent(), *on_mistakes)
        if not said.mark and (on_mistakes or category in _NO_CREDIT):
            return on_mistakes or (_NO_CREDIT[category](),)
        faults = (*on_mistakes, *self._conflict(), *(() if on_mistakes else self._other_fault()))
        gaps = tuple(self._coverage())
        if not faults and not gaps:
            gaps = (Sentence.SOMETHING_MISSING() if said.mark else Sentence.MAIN_POINT_MISSING(),)
        return (verdict_on(said.mark), *self._credit(), *faults, *gaps)

    def _credit(self) -> Iterator[Remark]:
        found = (f for f in self.assessment.findings if f.verdict is Verdict.FOUND and f.sure)
        words = self._quote([each.spans[0] for each in found if len(each.spans) == 1])
        # To quote all that they wrote would tell them nothing.
        if words and words_of(words) != words_of(self.answer):
            yield Sentence.CREDIT_FOR(words=words)

    def _conflict(self) -> Iterator[Remark]:
        if words := self._quote(self.assessment.false_spans):
            sentence = Sentence.MAY_CONFLICT if self.assessment.reasons else Sentence.CONFLICTS
            yield sentence(words=words)

    def _other_fault(self) -> Iterator[Remark]:
        if self.assessment.mistakes:
            yield Sentence.PARTLY_MISTAKEN()
        elif self.evidence.rule_result >= RuleResult.FLAWED:
            yield Sentence.CHECK_DETAILS()

    def _coverage(self) -> Iterator[Remark]:
        """Which part of the question is lacking, or else how many of its points were made."""
        said = self.assessment
        # None where the finding is not sure.
        made = [each.verdict is Verdict.FOUND if each.sure else None for each in said.findings]
        lacking, answered = self._parts(made)
        total, count = self._points_needed(), made.count(True)
        if lacking:
            sentence = Sentence.ONE_PART_ONLY if answered else Sentence.PART_LACKING
            yield sentence(answered=answered, part=lacking)
        # A reference may say one thing twice, or more than is needed. A sure part mark shows not.
        elif count < total > 1 and (self.question.ideas or (said.mark and not said.reasons)):
            if None not in made:
                yield Sentence.POINTS_MADE(made=count, total=total)
            elif count:
                yield Sentence.AT_LEAST_MADE(made=count, total=total)
            elif not said.reasons:
                yield Sentence.POINTS_EXPECTED(total=total)

    def _guessed_coverage(self) -> Remarks:
        made = [each.verdict is Verdict.FOUND for each in self.assessment.findings]
        if lacking := self._parts(made)[0]:
            return (Sentence.MAY_LACK_PART(part=lacking),)
        total, count = self._points_needed(), made.count(True)
        fits_mark = 0 < count < total and abs(count / total - self.assessment.mark) < _MAX_MISFIT
        return (Sentence.MAY_MAKE(made=count, total=total),) if fits_mark else ()

    def _parts(self, made: Sequence[bool | None]) -> tuple[str, str]:
        """The one part of the question that is lacking, and the one other that is answered."""
        ideas = tuple(finding.idea for finding in self.assessment.findings)
        references = self.question.references
        reference = next((r for r in references if ideas and ideas[0] in r), references[0])
        parts = parts_answered(self.question.prompt, reference, ideas)
        verdicts = {p: {m for q, m in zip(parts, made, strict=True) if q == p} for p in parts}
        lacking = [part for part, each in verdicts.items() if each == {False}]
        answered = [part for part, each in verdicts.items() if each == {True}]
        if len(lacking) != 1 or self.question.ideas_total > 1:
            return "", ""
        return lacking[0], answered[0] if len(answered) == len(verdicts) - 1 == 1 else ""

    def _points_needed(self) -> int:
        # An answer that the reader failed on has no ideas, though a teacher may have marked it.
        if not (self.question.ideas and self.evidence.ideas):
            return len(self.assessment.findings)
        return reachable_marks(self.question, self.evidence).index(1.0)

    def _quote(self, spans: Sequence[Span]) -> str:
        quotes = (" ".join(self.answer[slice(*span)].split()) for span in spans)
        return next((quote for quote in quotes if len(quote) <= _MAX_QUOTE_LENGTH), "")
