"""Gathers evidence in English, which has a dictionary and word lists."""

from grader.evidence import conflicts
from grader.evidence.comparison import Comparison
from grader.evidence.extraction import Extractor
from grader.evidence.rules import RuleResult, tricks
from grader.evidence.types import Category
from grader.text import canonical, english, spelling
from grader.text.languages import ENGLISH, is_in_another_language


class EnglishExtractor(Extractor):
    def repaired(self, plain: str) -> str:
        return spelling.repaired(plain, self.vocabulary)

    def canonical_form(self, text: str) -> str:
        return canonical.canonical_form(text, self.references)

    def is_foreign(self, answer: str) -> bool:
        return english.is_foreign(answer, self.vocabulary) or is_in_another_language(
            answer, ENGLISH, self.own_words
        )

    def trick(self, reference: str, answer: str, whole: Comparison) -> Category:
        may_hedge = whole.rule_result is not RuleResult.SAME
        if may_hedge and conflicts.is_hedge(self.comparer, self.references, reference, answer):
            return Category.HEDGE
        if tricks.is_salad(self.prompt, reference, answer, whole.salad):
            return Category.SALAD
        return Category.ORDINARY
