"""Marks chosen options, whether they were ticked or typed as letters or words."""

import re
from collections.abc import Sequence
from dataclasses import replace
from string import ascii_lowercase

from grader.kind_settings import ChoiceSettings, Option, SettingsError
from grader.kinds.references import read_scheme
from grader.kinds.results import Cause, Result
from grader.kinds.wording import HEDGE, RETRACTION
from grader.remarks import teachers_remarks
from grader.text.markup import Text, plain
from grader.text.phrasing import excerpt
from grader.types import Finding, Question, Span, Verdict

_YES = ["true", "t", "yes", "y", "yeah", "yep", "correct"]
_NO = ["false", "f", "no", "n", "nope", "incorrect", "not true"]
_LEAD_IN = (
    r"(?i)^(?:i think )?(?:(?:the )?(?:answers?|statement)(?: is| are|:)|it is|it's|options?) "
)
_AFTER_CHOICE = r"[,.;:!\n]| - | (?=(?:because|since|as|it|they|there|he|she)\b)"
_LABELLED = re.compile(r"\(?([a-z])(?:[.):]| -) ?(.*)", re.IGNORECASE)


class ChoiceMarker:
    def __init__(self, question: Question, settings: ChoiceSettings) -> None:
        self.settings, self.options = settings, settings.options
        self.right = right_options(question.references, settings.options)

    def mark(self, answer: str) -> Result:
        chosen = chosen_options(answer, self.options)
        if chosen is not None:
            return self._result(chosen)
        # "No, because…": the choice is plain, unless the rest takes it back.
        pieces = plain(answer).split(_AFTER_CHOICE)
        if pieces and (chosen := chosen_options(pieces[0].string, self.options)):
            result = self._result(dict.fromkeys(chosen, pieces[0].span()))
            others = " ".join(piece.string for piece in pieces[1:])
            names = "|".join(
                re.escape(o.text) for i, o in enumerate(self.options) if i not in chosen
            )
            rival = re.search(rf"(?i)(?<!\w)(?:{names})(?!\w)|\b(?-i:[B-H])\b", others)
            if rival or HEDGE.search(others) or RETRACTION.search(others):
                return replace(result, cause=Cause.SEVERAL_ANSWERS)
            return result
        cause = Cause.SEVERAL_ANSWERS if HEDGE.search(answer) else Cause.UNREADABLE
        return replace(self._result({}), cause=cause)

    def _result(self, chosen: dict[int, Span]) -> Result:
        hits, misses = len(chosen.keys() & self.right), len(chosen.keys() - self.right)
        cause = None
        if self.settings.several:
            mark = max(0, hits - misses) / len(self.right)
            mark = mark if self.settings.partial_credit else float(mark == 1)
            # Ticking everything says nothing, however many options are right.
            if misses and len(chosen) == len(self.options):
                mark = 0.0
        else:
            mark = float(hits > 0 and not misses)
            cause = Cause.SEVERAL_ANSWERS if hits and misses else None
        findings = [
            Finding(
                self.options[index].text,
                Verdict.FOUND if index in self.right else Verdict.CONTRADICTED,
                (span,),
            )
            for index, span in sorted(chosen.items())
        ]
        if self.settings.several or not hits:
            missing = sorted(self.right - chosen.keys())
            findings += [Finding(self.options[index].text, Verdict.MISSING) for index in missing]
        remarks = teachers_remarks(*(self.options[i].feedback for i in sorted(chosen)))
        return Result(mark, cause, tuple(findings), remarks)


def right_options(references: Sequence[str], options: Sequence[Option]) -> set[int]:
    right: set[int] = set()
    for reference in filter(str.strip, references):
        found = chosen_options(reference, options)
        if found is None:
            found = chosen_options("\n".join(read_scheme([reference]).accepted), options)
        if not found:
            raise SettingsError(
                f"The reference “{excerpt(reference)}” is not one of the options."
                " Write the right option's text, or its letter."
            )
        right |= found.keys()
    return right


def chosen_options(answer: str, options: Sequence[Option]) -> dict[int, Span] | None:
    """The options that the answer names and where, or None if it says anything else."""
    typed = Text.typed(answer)
    for pieces in (
        typed.split("\n"),
        [typed.strip()],
        typed.split(r"[,;&\n]|\band\b"),
        typed.split(r"[,\s]"),
    ):
        if len(pieces) > 2 * len(options):
            continue
        indexes = [_option(piece.string, options) for piece in pieces]
        if pieces and None not in indexes:
            return {
                i: piece.span() for i, piece in zip(indexes, pieces, strict=True) if i is not None
            }
    return None


def _option(string: str, options: Sequence[Option]) -> int | None:
    texts = [option.text for option in options]
    if (ticked := " ".join(string.split())) in texts:
        return texts.index(ticked)
    if len(string) > 2 * max(map(len, texts)) + 40:
        return None
    keys = [_key(text) for text in texts]
    whole = _key(string)
    for key in (whole, re.sub(_LEAD_IN, "", whole)):
        if keys.count(key) == 1:
            return keys.index(key)
        for synonyms in (_YES, _NO):
            if key in synonyms and len(keys) == 2 and (same := set(keys) & set(synonyms)):
                return keys.index(same.pop())
        letter, text = match.groups() if (match := _LABELLED.fullmatch(key)) else (key, "")
        index = ascii_lowercase.find(letter) if len(letter) == 1 else -1
        if 0 <= index < len(keys) and text in ("", keys[index]):
            return index
    return None


def _key(string: str) -> str:
    return plain(string).string.casefold().strip(" .!\"'").removeprefix("the ")
