"""Reads a reference as teachers write it: "were/was", "accept O2", "do not accept air"."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from grader.types import Question, WrongAnswer

_REJECT = r"(?:do not|don't|never) (?:accept|allow|credit)|reject|no (?:marks?|credit) for"
_ACCEPT = r"(?:also )?(?:accept|allow)"
# An instruction opens a reference, a sentence or a bracket. A bare "not" is one only in brackets
# or capitals, as elsewhere it is part of the answer.
_INSTRUCTION = re.compile(
    r"(?:^|[.;,\n(\[]| -) ?(?:but )?"
    rf"(?:{_REJECT}|(?P<accept>{_ACCEPT})|(?P<ignore>ignore))\b:? (?!the null|H0)"
    r"|(?:[(\[]|(?-i:[.;,] (?=NOT )))not ",
    re.IGNORECASE,
)
_DENIAL = re.compile(r"[;,] (?:but )?not ", re.IGNORECASE)
_EQUIVALENT = re.compile(
    r"[ ,;]*\(?\b(?:owtte|o\.e\.|oe|or (?:equivalent|similar|words to that effect))\)?\.?$",
    re.IGNORECASE,
)
_ALTERNATIVE = re.compile(r" OR | / |\s?\|\|\s?|(?<=[^\W\d]{2})/(?=[^\W\d]{2})")
_MAX_ALTERNATIVE_WORDS = 4


@dataclass(frozen=True)
class Scheme:
    accepted: tuple[str, ...]
    rejected: tuple[str, ...] = ()


def read_scheme(references: Sequence[str]) -> Scheme:
    """What the references accept and reject. Alternatives such as "a/b" are left whole."""
    accepted: list[str] = []
    rejected: list[str] = []
    for reference in references:
        reference = _EQUIVALENT.sub("", reference.strip()) or reference
        found = list(_INSTRUCTION.finditer(reference))
        ends = [*(match.start() for match in found), len(reference)]
        head = len(accepted)
        accepted.append(reference[: ends[0]].strip())
        for match, end in zip(found, ends[1:], strict=True):
            clause, rest = _up_to_bracket(reference[match.end() : end])
            accepted[head] += rest
            if match["accept"]:
                clause, *denied = _DENIAL.split(clause)
                accepted.append(clause)
                rejected += denied
            elif not match["ignore"]:
                rejected += re.split(r",? or |, ", clause)
    wrong = [each for text in rejected for each in alternatives(text) if each]
    return Scheme(tuple(dict.fromkeys(filter(None, accepted))), tuple(dict.fromkeys(wrong)))


def alternatives(text: str, *, loose: bool = False) -> list[str]:
    """ "a/b" and "a OR b" as two answers. If `loose`, so are "a or b" and "a (b)"."""
    options = [each.strip() for each in _ALTERNATIVE.split(text)]
    is_terse = all(len(each.split()) <= _MAX_ALTERNATIVE_WORDS for each in options)
    if not (is_terse or " OR " in text or "||" in text):
        options = [text]
    elif len(options) > 1 and not re.search(r" OR | / |\|\|", text) and " " in text:
        # In "he/she walks" the stroke is between two words, and the rest is shared.
        before, choices, after = re.split(r"(\S+/\S+)", text, maxsplit=1)
        options = [f"{before}{choice}{after}" for choice in choices.split("/")]
    if loose:
        options = [each for option in options for each in _loose_alternatives(option)]
    return list(dict.fromkeys(filter(None, options))) or [text]


def _loose_alternatives(text: str) -> list[str]:
    if len(text.split()) > 2 * _MAX_ALTERNATIVE_WORDS:
        return [text]
    if aside := re.fullmatch(r"([^()]+) \((?:or )?([^()]+)\)\.?", text):
        return [aside[1], aside[2]]
    if optional := re.fullmatch(r"\(([^()]+)\) ([^()]+)", text):
        return [optional[2], f"{optional[1]} {optional[2]}"]
    return text.split(" or ")


def _up_to_bracket(clause: str) -> tuple[str, str]:
    """An instruction up to the bracket that closes it, and the part of the answer that follows."""
    depths = accumulate((each in "([") - (each in ")]") for each in clause)
    end = next((index for index, depth in enumerate(depths) if depth < 0), len(clause))
    return clause[:end].strip(" .;,"), clause[end + 1 :].rstrip(" .")


def plain_question(question: Question, references: Sequence[str]) -> Question:
    """A question to mark by meaning. It is built afresh, so that it has no other kind."""
    return Question(
        question.prompt,
        tuple(references),
        ideas=question.ideas,
        wrong_answers=question.wrong_answers,
        step=question.step,
        strictness=question.strictness,
        answer_language=question.answer_language,
        ideas_total=question.ideas_total,
    )


def with_alternatives(question: Question) -> Question:
    """The question with each alternative as a reference, and what is rejected as wrong answers."""
    scheme = read_scheme(question.references)
    accepted = [each for text in scheme.accepted for each in alternatives(text)]
    return replace(
        plain_question(question, accepted or question.references),
        wrong_answers=(*question.wrong_answers, *map(WrongAnswer, scheme.rejected)),
    )
